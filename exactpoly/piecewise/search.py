"""Deciding whether conditions can hold together, with a point or a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from exactpoly.piecewise.branch import Branch, Obstacle
from exactpoly.piecewise.evaluation import Evaluation
from exactpoly.piecewise.expression import Condition, Junction, Top
from exactpoly.piecewise.relaxation import Multipliers, Point, Relaxation


@dataclass(frozen=True)
class Tree:
    """A proof by cases. A goal holds if the branch is empty, by its own bound, or in all cases of a split."""

    empty: Multipliers | None = None
    bounds: list[tuple[int, Multipliers]] = field(default_factory=list)
    splits: list[tuple[Junction | Top, list[Tree]]] = field(default_factory=list)

    def with_cases(self, obstacle: Obstacle, cases: list[Tree]) -> Tree:
        if obstacle.pivot is not None:
            return Tree(self.empty, self.bounds, [*self.splits, (obstacle.pivot, cases)])
        (only,) = cases
        return only if only.empty else Tree(None, self.bounds + only.bounds, self.splits + only.splits)


# Called before each linear program. It may raise to stop the search.
Heartbeat = Callable[[], None]


def unwatched() -> None:
    """The heartbeat of a search that nobody will stop."""


def refute(branch: Branch, heartbeat: Heartbeat = unwatched) -> Tree | Point:
    """A proof that the branch is empty, or else a point of its region."""
    heartbeat()
    point = Relaxation(branch.rows).find_point()
    if isinstance(point, Multipliers):
        return Tree(empty=point)
    obstacle = branch.obstacle(Evaluation(point))
    if obstacle is None:
        return point
    cases = []
    for case in branch.cases(obstacle):
        result = refute(case, heartbeat)
        if not isinstance(result, Tree):
            return result
        cases.append(result)
    return Tree().with_cases(obstacle, cases)


def find_point(conditions: Iterable[Condition], heartbeat: Heartbeat = unwatched) -> Point | None:
    """A point at which all the conditions hold, if there is one. A variable that it leaves out is 0."""
    result = refute(Branch.root(conditions), heartbeat)
    return None if isinstance(result, Tree) else result
