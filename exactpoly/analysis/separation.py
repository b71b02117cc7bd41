"""How far a link's wrong reports stay from the optimal sets, in the 1- and ∞-norms, with certificates."""

from dataclasses import dataclass, field
from fractions import Fraction

from exactpoly.analysis.certificate import Certificate
from exactpoly.analysis.encoding import Json, number, numbers
from exactpoly.analysis.pairs import bound_distances
from exactpoly.analysis.run import Run
from exactpoly.analysis.study import Study
from exactpoly.analysis.witnesses import Witness
from exactpoly.errors import InputError
from exactpoly.geometry.vectors import Vector, fractions, normalized, primitive
from exactpoly.model.problem import Problem


@dataclass(frozen=True)
class Separation:
    """The least distance from a point that links wrongly for some p to the optimal set of p.

    `value` is None if the link is never wrong, and 0 if it is not calibrated. It is the distance from the
    point of `witness` to `optimum`, which is optimal for the witness's distribution.
    """

    norm: str
    value: Fraction | None
    witness: Witness | None
    optimum: Vector | None
    certificate: Certificate = field(repr=False)

    def is_at_least(self, epsilon: Fraction) -> bool:
        """Whether the link lies in the envelope at ε."""
        return self.value is None or epsilon <= self.value


def separation(
    problem: Problem, *, norm: str = "inf", epsilon: Fraction | None = None, run: Run | None = None
) -> Separation:
    """The separation of the problem's link, in the norm "inf" or "1".

    The certificate claims the value or, if `epsilon` is given, whether the link lies in the envelope at it.
    """
    problem.require_link("a separation")
    problem.require_unrestricted("a separation")
    if norm not in ("1", "inf"):
        raise InputError(f"a certified separation needs the norm '1' or 'inf', not {norm!r}")
    study = Study(problem, None, run)
    risk, pairs = study.pairs(norm=norm)
    regions, extreme = pairs.solve(f"distances-{norm}", bound_distances, study.run)
    value, witness, approach = None, None, None
    if extreme:
        value = 1 / extreme.ratio if extreme.ratio else Fraction(0)
        report = problem.require_link("a separation").report_at(
            problem.surrogate.at(extreme.point, extreme.direction)
        )
        witness = Witness(
            normalized(extreme.weights), extreme.point, fractions(primitive(extreme.direction)), str(report)
        )
        approach = witness.to_json() | {"optimum": numbers(extreme.optimum), "floor": study.floor(witness.p)}
    claim: Json
    if epsilon is None:
        claim = {"separation": number(value), "norm": norm}
        proof = {"risk": regions and risk, "regions": regions, "witness": approach}
    else:
        inside = value is None or epsilon <= value
        claim = {"in_envelope": inside, "norm": norm, "epsilon": str(epsilon)}
        proof = {"risk": risk, "regions": regions} if inside else {"witness": approach}
    return Separation(norm, value, witness, extreme and extreme.optimum, study.certificate(claim, proof))
