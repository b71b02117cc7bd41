"""Arguments about a restricted set of distributions, in which p is a variable too."""

from .problem import Problem, Weights, to_integers
from .reading import Json, Rejected, array, fields, rational, require
from .regions import rule_facts
from .risk import Risk
from .symmetry import Integers
from .table import Table
from .terms import ONE, Comparison, Condition, Facts, Form, Variable
from .trees import require_empty


def allowed_distributions(problem: Problem) -> Facts:
    """p is a distribution that meets the restriction."""
    terms, p = problem.terms, _probabilities(problem)
    simplex = [terms.at_most_zero([(-1, entry)]) for entry in p]
    simplex += [terms.at_most_zero([(-sign, ONE), *((sign, entry) for entry in p)]) for sign in (1, -1)]
    return terms.assume(
        frozenset(), simplex if problem.restriction is None else [*simplex, problem.restriction]
    )


def prefers(problem: Problem, better: Weights, worse: Weights, strict: bool) -> Condition:
    """Under p, one loss vector's expectation is less than, or at most, another's."""
    gaps = zip(better, worse, _probabilities(problem), strict=True)
    return problem.terms.at_most_zero([(a - b, entry) for a, b, entry in gaps], strict)


def is_wrong(problem: Problem, report: int) -> Condition:
    """Under p, another report does better."""
    own = problem.target[report]
    return problem.terms.junction(False, [prefers(problem, row, own, strict=True) for row in problem.target])


def covering_pieces(problem: Problem, data: Json) -> list[list[Integers]]:
    """Polytopes that cover the restriction, each as rows with ⟨row, p⟩ ≥ 0."""
    entries, listed, tree = fields(data, "terms", "pieces", "tree")
    terms = problem.terms
    table = Table(terms, entries, only={"p": len(problem.labels)})
    pieces = [table.conditions(piece) for piece in array(listed)]
    outside = [terms.negation(terms.junction(True, piece)) for piece in pieces]
    facts = terms.assume(allowed_distributions(problem), outside)
    require_empty(table, tree, facts, "the pieces are not shown to cover the restriction")
    require(pieces, "the restriction is empty")
    return [to_integers([_row(problem, wall) for wall in piece])[1] for piece in pieces]


def require_safe_mixtures(problem: Problem, data: Json, needs_margin: bool) -> None:
    """No point within a margin of optimal at some corners links wrongly for an allowed mixture of them."""
    risk_data, margin, entries, trees = fields(data, "risk", "margin", "terms", "trees")
    risk, slack, terms = Risk(problem, risk_data), rational(margin), problem.terms
    risk.require_no_symmetry()
    require(slack > 0 if needs_margin else slack >= 0, "the margin is too small")
    shares = [terms.variable("share", number) for number in range(len(risk.corners))]
    unused = [terms.at_most_zero([(1, share)]) for share in shares]
    near = [
        problem.loss_at_most(q, value + slack) for q, value in zip(risk.corners, risk.values, strict=True)
    ]
    mixture = [terms.at_most_zero([(-1, share)]) for share in shares]
    mixture += [terms.junction(False, pair) for pair in zip(unused, near, strict=True)]
    for label, entry in enumerate(_probabilities(problem)):
        gap = terms.sum(
            [(-1, entry), *((q[label], share) for q, share in zip(risk.corners, shares, strict=True))]
        )
        mixture += [terms.at_most_zero([(sign, gap)]) for sign in (1, -1)]
    common = terms.assume(allowed_distributions(problem), mixture)
    regrets = [problem.regrets(corner) for corner in risk.corners]
    table = Table(terms, entries, problem.table)
    for (report, facts), tree in zip(rule_facts(problem), array(trees), strict=True):
        if report is not None:
            # Regret is convex in p, so a report that is wrong at the mixture is wrong at a corner in it.
            blamed = [
                terms.junction(True, [terms.negation(unused[number]), near[number]])
                for number, regret in enumerate(regrets)
                if regret[report]
            ]
            facts = terms.assume(facts | common, [terms.junction(False, blamed), is_wrong(problem, report)])
        require_empty(table, tree, facts, "a rule is not shown to be safe on the restriction")


def _probabilities(problem: Problem) -> list[Form]:
    return [problem.terms.variable("p", label) for label in range(len(problem.labels))]


def _row(problem: Problem, wall: Condition) -> list[int]:
    """The closure of an affine comparison, made homogeneous by Σp = 1."""
    if not isinstance(wall, Comparison):
        raise Rejected("a piece's wall is not a comparison")
    row = [-wall.form.constant] * len(problem.labels)
    for atom, factor in wall.form.factors.items():
        if not isinstance(atom, Variable):
            raise Rejected("a piece's wall is not affine")
        row[atom.index] -= factor
    return row
