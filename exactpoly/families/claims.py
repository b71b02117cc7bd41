"""What can be claimed about every value in a range: how each claim is argued, and tested at one value."""

from dataclasses import dataclass
from typing import Literal

from exactpoly.analysis.calibration import Calibration
from exactpoly.analysis.embedded import analyze
from exactpoly.analysis.run import Run
from exactpoly.analysis.separation import separation
from exactpoly.families.cases import Reduction, establish_calibration, ratio_bounds
from exactpoly.families.fixed import FixedReduction
from exactpoly.families.ledger import Ledger
from exactpoly.families.listings import Outside
from exactpoly.families.reduction import BlockReduction
from exactpoly.families.rewriting import Valuation, Values
from exactpoly.families.terms import ONE, TRUE, ZERO, Node, Num
from exactpoly.families.witnesses import establish_witnesses
from exactpoly.geometry.vectors import Rational

Relation = Literal["<=", ">=", "=="]
_WORDS = {"<=": "at most", ">=": "at least", "==": "exactly"}


@dataclass(frozen=True)
class Bound:
    relation: Relation
    text: str
    value: Num
    defined: Node = TRUE

    def __str__(self) -> str:
        return f"{_WORDS[self.relation]} {self.text}"

    def objection(self, what: str, actual: Rational | None, values: Values) -> str | None:
        """`actual` is None where the quantity is unbounded."""
        if not Valuation(values).confirms(self.defined):
            return f"{self.text} has no value"
        bound = Valuation(values)(self.value)
        is_above, is_below = actual is None or actual > bound, actual is not None and actual < bound
        if (is_above and self.relation != ">=") or (is_below and self.relation != "<="):
            return (
                f"{what} is {'unbounded' if actual is None else actual}, not {_WORDS[self.relation]} {bound}"
            )
        return None


class Claim:
    """That the link is calibrated."""

    # Whether a proof for the range shows the link calibrated, with the reduction's cases as the reason.
    rests_on_cases = True

    def __str__(self) -> str:
        return "the link is calibrated"

    def argue(self, reduction: Reduction, ledger: Ledger) -> None:
        """Prove the claim for the ledger's range, or raise `Undecided`."""
        establish_calibration(reduction.cases, ledger)

    def objection(self, result: Calibration, values: Values, run: Run) -> str | None:
        """Why the claim is false at some values, if it is."""
        return None if result.calibrated else "the link is not calibrated"


@dataclass(frozen=True)
class Constant(Claim):
    bound: Bound

    def __str__(self) -> str:
        return f"the link is calibrated, and its least regret constant is {self.bound}"

    def argue(self, reduction: Reduction, ledger: Ledger) -> None:
        c = self.bound.value
        ledger.require("the constant has a value", self.bound.defined)
        if self.bound.relation == ">=":
            super().argue(reduction, ledger)
        else:
            ledger.require("the constant is not negative", c >= 0)
            for statement in ratio_bounds("regret", reduction.cases, c, ONE):
                ledger.establish(statement)
        if self.bound.relation != "<=":
            establish_witnesses(reduction, reduction.cases, lambda w: w.regret >= c * w.cost, ledger, c <= 0)
            ledger.outline.append(
                "The 'witness' cases give points at which the ratio of the regrets tends to the bound."
            )

    def objection(self, result: Calibration, values: Values, run: Run) -> str | None:
        return super().objection(result, values, run) or self.bound.objection(
            "the least regret constant", result.regret_constant, values
        )


@dataclass(frozen=True)
class Separation(Claim):
    bound: Bound
    norm: str

    def __str__(self) -> str:
        return f"the link is calibrated, and its separation in the {self.norm}-norm is {self.bound}"

    def argue(self, reduction: Reduction, ledger: Ledger) -> None:
        gap, cases = self.bound.value, reduction.separation_cases(self.norm)
        ledger.require("the bound has a value", self.bound.defined)
        super().argue(reduction, ledger)
        for statement in ratio_bounds("separation", cases if self.bound.relation != "<=" else (), ONE, gap):
            ledger.establish(statement)
        if self.bound.relation != ">=":
            establish_witnesses(reduction, cases, lambda witness: witness.cost <= gap, ledger)
            ledger.outline.append(
                "The 'witness' cases give wrongly linked points at that distance from a minimiser."
            )

    def objection(self, result: Calibration, values: Values, run: Run) -> str | None:
        return super().objection(result, values, run) or self.bound.objection(
            "the separation", separation(result.problem, norm=self.norm, run=run).value, values
        )


@dataclass(frozen=True)
class Embeds(Claim):
    scale: Bound
    rests_on_cases = False

    def __str__(self) -> str:
        return f"the surrogate embeds s times the target, where s is {self.scale}"

    def argue(self, reduction: Reduction, ledger: Ledger) -> None:
        s = self.scale.value
        ledger.require("the scale has a value", self.scale.defined)
        if isinstance(reduction, BlockReduction):
            found = reduction.embedding
            holds = {"<=": found.scale <= s, ">=": found.scale >= s, "==": found.scale.equals(s)}
            ledger.require(
                "the scale is as claimed, with no constant added",
                holds[self.scale.relation] & found.shift.equals(0),
            )
        elif isinstance(reduction, FixedReduction) and self.scale.relation == "==":
            reduction.establish_scale(s)
        else:
            raise Outside("a bound on the scale, in place of a formula for it")

    def objection(self, result: Calibration, values: Values, run: Run) -> str | None:
        scale = analyze(result.problem, run=run).embeds_scale
        if scale is None:
            return "the surrogate embeds no multiple of the target"
        return self.scale.objection("the scale", scale, values)


class Miscalibrated(Claim):
    rests_on_cases = False

    def __str__(self) -> str:
        return "the link is not calibrated"

    def argue(self, reduction: Reduction, ledger: Ledger) -> None:
        establish_witnesses(reduction, reduction.cases, lambda witness: witness.cost <= ZERO, ledger)
        ledger.outline.append(
            "The 'witness' cases give wrongly linked points that come arbitrarily near a minimiser."
        )

    def objection(self, result: Calibration, values: Values, run: Run) -> str | None:
        return "the link is calibrated" if result.calibrated else None
