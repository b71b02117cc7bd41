"""Links built from the envelope."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from exactpoly.analysis.calibration import Calibration
from exactpoly.analysis.encoding import Json, number
from exactpoly.analysis.links.envelopes import Envelope, envelope
from exactpoly.analysis.links.rules import certified, first_allowed, tie_break
from exactpoly.analysis.run import Run
from exactpoly.analysis.wording import name_text, table_lines
from exactpoly.errors import InputError
from exactpoly.model.link import Link
from exactpoly.model.problem import Problem
from exactpoly.piecewise.expression import ALWAYS

_LISTED_RULES = 40


@dataclass(frozen=True)
class BuiltLink:
    """A link that has been certified. Call it on a point to get the report.

    Attributes
    ----------
    calibration
        The verdict on it, with its least regret constant and its certificate.
    order
        The tie-break: the link gives the first of these reports that is allowed at the point.
    """

    calibration: Calibration = field(repr=False)
    order: tuple[str, ...]

    @property
    def problem(self) -> Problem:
        """The problem with this link, ready to `save`."""
        return self.calibration.problem

    @property
    def link(self) -> Link:
        return self.problem.require_link("a built link")

    @property
    def regret_constant(self) -> Fraction | None:
        return self.calibration.regret_constant

    def __call__(self, point: Iterable[object]) -> str:
        return self.problem.report(point)

    def to_json(self) -> Json:
        return {
            "tie_break": list(self.order),
            "link": [{"when": repr(when), "report": report} for when, report in self.link.rules],
            "regret_constant": number(self.regret_constant),
        }

    def __str__(self) -> str:
        order = ", ".join(map(name_text, self.order[:_LISTED_RULES]))
        return "\n".join(
            [
                f"The link gives the first allowed report in the order {order}"
                f"{', ...' if len(self.order) > _LISTED_RULES else ''}:",
                *rule_lines(self.link),
                f"It is certified as calibrated, with the least regret constant {self.regret_constant}.",
            ]
        )

    def _repr_latex_(self) -> str:
        from exactpoly.analysis.notebook import show_built_link

        return show_built_link(self)


def rule_lines(link: Link) -> list[str]:
    rows = [
        (name_text(report), "otherwise" if when == ALWAYS else f"if {when}")
        for when, report in link.rules[:_LISTED_RULES]
    ]
    hidden = len(link.rules) - len(rows)
    return [*table_lines(rows), *([f"  and {hidden:,} more rules"] if hidden else [])]


def build_link(
    problem: Problem,
    *,
    norm: str = "inf",
    epsilon: object = None,
    construction: int = 2,
    prefer: Iterable[object] = (),
    avoid: Iterable[object] = (),
    run: Run | None = None,
) -> BuiltLink:
    """Build a link that lies in the envelope, and certify it.

    Parameters
    ----------
    norm, epsilon, construction
        As for `envelope`, but without the 2-norm.
    prefer, avoid
        Reports to give wherever the envelope allows them, and only where it allows no others. Between the
        rest, the earlier in the target wins.

    Raises
    ------
    InputError
        If no link is calibrated, or ε is too large.

    Examples
    --------
    >>> from exactpoly import load
    >>> link = build_link(load("bep"), prefer=["abstain"])
    >>> link([1, "1/2"]), link([1, "3/4"]), link.regret_constant
    ('abstain', '1,1', Fraction(1, 1))
    """
    order = tie_break(problem.require_target("a link"), prefer, avoid)
    return link_from(envelope(problem, norm=norm, epsilon=epsilon, construction=construction, run=run), order)


def link_from(found: Envelope, order: Iterable[str]) -> BuiltLink:
    epsilon, thickening = found.epsilon, found._thickening
    if epsilon is not None and not (epsilon and found.largest.admits(epsilon)):
        raise InputError(f"the envelope is empty somewhere, so it holds no link. {found.largest}")
    corners, domain = thickening.corners, thickening.domain()
    near = {
        corner: domain.cut(thickening.near_walls(corner, epsilon) if epsilon else ())
        for corner in thickening.hazards
    }
    hazards = found._hazards
    forbidden = {
        report: [near[corner] for corner in hazards[report]] for report in order if report in hazards
    }
    names, given = found.problem.surrogate.variables, corners.finder.domain.equalities
    link = first_allowed(domain, forbidden, names, given, corners.run)
    return BuiltLink(certified(found.problem.with_link(link), corners.run), tuple(forbidden))
