"""Calibration of a link on part of the simplex, which may be open and need not be convex.

A regret constant comes from the corners over the closures of the set's convex pieces. If there is none, the link
may still be calibrated. Then p itself becomes a variable, as a mixture of corners: see `docs/certificates.md`.
"""

from fractions import Fraction

from exactpoly.analysis.calibration import Calibration, proved, refuted
from exactpoly.analysis.elicitation import allowed, distribution_at, is_wrong
from exactpoly.analysis.encoding import Json, TermTable
from exactpoly.analysis.pairs import bound_regrets
from exactpoly.analysis.regions import Facts, rule_regions
from exactpoly.analysis.risk import minimize, on_pieces
from exactpoly.analysis.study import Study
from exactpoly.analysis.witnesses import Witness, tidy_witness, witness_proof
from exactpoly.geometry.vectors import IntVector, Vector, fractions, primitive
from exactpoly.model.problem import Problem
from exactpoly.piecewise.bounding import Bounder, Goal, NoGap
from exactpoly.piecewise.branch import Branch
from exactpoly.piecewise.expression import Comparison, Condition, combination, conjuncts, variable
from exactpoly.piecewise.functions import all_of, any_of
from exactpoly.piecewise.norms import auxiliary_name
from exactpoly.piecewise.parts import affine_row, polyhedral_parts
from exactpoly.piecewise.relaxation import Point
from exactpoly.piecewise.search import Tree, find_point, refute

Piece = tuple[Comparison, ...]

_FIRST_MARGIN = Fraction(1, 64)


def certify_restricted(study: Study) -> Calibration:
    problem, run = study.problem, study.run
    run.announce("splitting the distributions into convex pieces")
    simplex = set(conjuncts(problem.simplex()))
    pieces = [
        tuple(w for w in part if w not in simplex)
        for part in polyhedral_parts(allowed(problem), run.heartbeat)
    ]
    walls = [[_homogeneous(problem, wall) for wall in piece] for piece in pieces]
    risk, pairs = study.pairs(on_pieces(problem.surrogate, study.risk, walls, run))
    regions, extreme = pairs.solve("regrets", bound_regrets, run)
    worst = extreme and tidy_witness(problem, extreme.weights, extreme.point, extreme.direction)
    worst_proof = worst and witness_proof(study, worst, _way_in(problem, pieces, worst.p))
    if extreme is None or extreme.ratio is not None:
        proof = {"pieces": _cover(study, pieces), "risk": risk, "regions": regions, "witness": worst_proof}
        return proved(study, extreme.ratio if extreme else Fraction(0), proof, worst)

    fisher = _Mixtures(study, Fraction(0))
    if fisher.failure:
        point = problem.surrogate.coordinates(fisher.failure[1])
        p = distribution_at(problem, fisher.failure[1])
        return refuted(study, tidy_witness(problem, p, point, fractions([0] * len(point))))
    margin = _FIRST_MARGIN
    while (mixtures := _Mixtures(study, margin)).failure:
        facts, found = mixtures.failure
        gap = _gap(study, facts, distribution_at(problem, found))
        if isinstance(gap, Witness):
            return refuted(study, gap, fisher.proof)
        # Only finitely many gaps are positive, so a small enough margin leaves true failures alone.
        margin = min(margin, gap) / 16
    return proved(study, None, {"mixtures": mixtures.proof, "witness": worst_proof}, worst)


def _homogeneous(problem: Problem, wall: Comparison) -> IntVector:
    constant, *factors = affine_row(wall, problem.probabilities)
    return primitive([factor + constant for factor in factors])


def _cover(study: Study, pieces: list[Piece]) -> Json:
    table = TermTable.empty(study.problem)
    tree = refute(
        Branch.root([*allowed(study.problem), *(~all_of(piece) for piece in pieces)]), study.run.heartbeat
    )
    assert isinstance(tree, Tree)
    return {
        "terms": table.entries,
        "pieces": [table.conditions(piece) for piece in pieces],
        "tree": table.tree(tree),
    }


def _way_in(problem: Problem, pieces: list[Piece], p: Vector) -> Vector | None:
    """A direction that leads from a distribution in the closure of the pieces into one of them."""
    at_p = problem.at_distribution(p)
    if all(map(at_p.holds, allowed(problem))):
        return None
    piece = next(piece for piece in pieces if all(at_p.value(wall.expression) <= 0 for wall in piece))
    inner = find_point([*problem.simplex(), *piece])
    assert inner is not None
    return tuple(a - b for a, b in zip(distribution_at(problem, inner), p, strict=True))


def _gap(study: Study, facts: Facts, p: Vector) -> Fraction | Witness:
    """The least surrogate regret under p on a region that is wrong there, or the witness that it is 0."""
    surrogate, bounder = study.problem.surrogate, Bounder(study.run.heartbeat)
    goal = Goal(0, (1,), minimize(surrogate, p).value, Fraction(1))
    try:
        bounder.prove(Branch.root([*surrogate.domain, *facts]), [surrogate.expected_loss(p)], [goal])
    except NoGap as failure:
        point, direction = map(surrogate.coordinates, (failure.approach.point, failure.approach.direction))
        return tidy_witness(study.problem, p, point, direction)
    return 1 / bounder.ratio


class _Mixtures:
    """Looks for a point within `margin` of optimal at some corners, and wrong for an allowed mixture of them."""

    def __init__(self, study: Study, margin: Fraction) -> None:
        problem, corners, target = study.problem, study.risk.corners, study.problem.require_target("a link")
        shares = [variable(auxiliary_name("share", number)) for number in range(len(corners))]
        near = [problem.surrogate.expected_loss(corner.weights) <= corner.risk + margin for corner in corners]
        mixture: list[Condition] = [share >= 0 for share in shares]
        for label, name in enumerate(problem.probabilities):
            mixed = combination(
                (corner.weights[label], share) for corner, share in zip(corners, shares, strict=True)
            )
            mixture.append(mixed == variable(name))
        mixture += [(share <= 0) | is_near for share, is_near in zip(shares, near, strict=True)]
        regrets = [target.regrets(corner.weights) for corner in corners]
        table, trees = study.table.extension(), []
        self.failure: tuple[Facts, Point] | None = None
        self.proof: Json = None
        for done, (name, facts) in enumerate(rule_regions(problem)):
            study.run.announce("testing the link's rules on mixtures of corners", done)
            region = [*problem.surrogate.domain, *facts]
            if name is not None:
                report = target.position(name)
                blamed = any_of(
                    (shares[n] > 0) & near[n] for n, regret in enumerate(regrets) if regret[report]
                )
                region = [blamed, *allowed(problem), *region, is_wrong(problem, report), *mixture]
            result = refute(Branch.root(region), study.run.heartbeat)
            if not isinstance(result, Tree):
                self.failure = facts, result
                return
            trees.append(table.tree(result))
        risk = study.risk.to_json(study.table)
        self.proof = {"risk": risk, "margin": str(margin), "terms": table.entries, "trees": trees}
