"""From the sets on which each report is forbidden, and a tie-break, to a link with few and short rules."""

from collections.abc import Iterable, Mapping, Sequence

from exactpoly.analysis.calibration import Calibration, certify
from exactpoly.analysis.readable import Rows, union_condition
from exactpoly.analysis.run import Run
from exactpoly.errors import InputError, Undecided, located
from exactpoly.geometry.convex_sets import ConvexSet
from exactpoly.geometry.covers import Coverer, without
from exactpoly.model.link import Link
from exactpoly.model.losses import DiscreteLoss
from exactpoly.model.problem import Problem
from exactpoly.piecewise.expression import ALWAYS, Condition


def tie_break(target: DiscreteLoss, prefer: Iterable[object], avoid: Iterable[object]) -> tuple[str, ...]:
    """The preferred reports in their order, then the target's others, then those to avoid, the first of them last."""

    def names(given: Iterable[object], option: str) -> list[str]:
        with located(option):
            listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
            return list(dict.fromkeys(target.reports[target.position(report)] for report in listed))

    first, last = names(prefer, "prefer"), names(avoid, "avoid")
    if both := [report for report in first if report in last]:
        raise InputError(f"the report '{both[0]}' is both preferred and avoided")
    return (*first, *(r for r in target.reports if r not in first and r not in last), *reversed(last))


def first_allowed(
    domain: ConvexSet,
    forbidden: Mapping[str, Sequence[ConvexSet]],
    names: Sequence[str],
    given: Rows,
    run: Run,
) -> Link:
    """The link that gives the first report, in the order of `forbidden`, that is not forbidden at the point.

    Some report must be allowed at every point. A rule may say anything where an earlier one decides, and that
    freedom keeps it short.
    """
    undecided, rules = [domain], list[tuple[Condition, str]]()
    for done, (report, sets) in enumerate(forbidden.items()):
        run.announce("writing the link's rules", done, len(forbidden))
        blocked = [part & other for other in sets for part in undecided if part.meets(other)]
        if not blocked:
            return Link([*rules, (ALWAYS, report)])
        if pieces := Coverer(domain, blocked, run.heartbeat).cover(undecided):
            rules.append((union_condition(pieces, names, given), report))
            undecided = without(undecided, map(domain.cut, pieces))
    raise AssertionError("some point has no report")


def certified(problem: Problem, run: Run) -> Calibration:
    """The proof that a link built here is calibrated."""
    calibration = certify(problem, run=run)
    if not calibration:
        raise Undecided("the link that was built is not calibrated; this is a bug in exactpoly")
    return calibration
