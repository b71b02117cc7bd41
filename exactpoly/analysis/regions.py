"""The regions of a link, closed under symmetry, with the proof that they cover the domain.

A link that breaks ties by order is not symmetric. But the images of a rule's region stand for that rule at the
images of a corner, so they are exact, and a later rule that lies inside one of them needs no region of its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from exactpoly.analysis.encoding import Json, TermTable
from exactpoly.analysis.run import Run
from exactpoly.analysis.symmetry import Group
from exactpoly.geometry.vectors import Vector
from exactpoly.model.problem import Problem
from exactpoly.piecewise.branch import Branch
from exactpoly.piecewise.expression import NEVER, Comparison, Condition, conjuncts
from exactpoly.piecewise.functions import all_of
from exactpoly.piecewise.relaxation import Point
from exactpoly.piecewise.search import Tree, refute

Facts = tuple[Condition, ...]

# A link with more regions than this, beyond its rules, has too little of the losses' symmetry to use it.
_EXTRA_REGIONS = 1_000


@dataclass(frozen=True)
class Region:
    """Where a rule gives a report, by number, or the image of that under the generators in `word`, in turn."""

    report: int
    facts: Facts
    word: tuple[int, ...] = ()

    @property
    def is_convex(self) -> bool:
        return all(isinstance(fact, Comparison) and fact.expression.is_convex for fact in self.facts)


@dataclass(frozen=True)
class Cover:
    group: Group
    regions: list[Region]
    # For each generator, the number of each region's image.
    images: list[list[int]]
    # For each rule, the facts of a region that holds its points, and the proof of those that aren't its own.
    rules: list[tuple[Facts, tuple[Json, Tree] | None]]
    uncovered: tuple[Json, Tree]

    def to_json(self, base: TermTable) -> Json:
        table = base.extension()

        def proof(symmetry: Json, tree: Tree) -> Json:
            return {"symmetry": symmetry, "tree": table.tree(tree)}

        rules = [
            {"facts": table.conditions(facts), "lemma": lemma and proof(*lemma)}
            for facts, lemma in self.rules
        ]
        return {"terms": table.entries, "rules": rules, "uncovered": proof(*self.uncovered)}

    def pulled_back(
        self, region: int, weights: Sequence[int], *points: Vector
    ) -> tuple[tuple[int, ...], list[Vector]]:
        """A corner and points of a region, moved to where the link itself gives the region's report."""
        moved, images = tuple(weights), list(points)
        for number in reversed(self.regions[region].word):
            inverse = self.group.generators[number].inverse
            moved, images = inverse.move(moved), [inverse.move_point(point) for point in images]
        return moved, images


def rule_regions(problem: Problem) -> Iterator[tuple[str | None, Facts]]:
    """Each rule's report with the facts under which it decides; then None with those under which none does."""
    denied: list[Condition] = []
    for when, report in problem.require_link("this").rules:
        yield report, _plainly_empty_first(conjuncts([when, *denied]))
        denied.append(when.negation)
    yield None, _plainly_empty_first(conjuncts(denied))


def cover_link(problem: Problem, group: Group, run: Run) -> Cover:
    """Refuses a link that leaves a point uncovered. The cover's group is trivial if the link can't use `group`."""
    run.announce("splitting the link into regions")
    *decided, (_, undecided) = rule_regions(problem)
    uncovered = _refute(problem, group, undecided, run)
    if not isinstance(uncovered, tuple):
        raise problem.uncovered(problem.surrogate.coordinates(uncovered))
    target = problem.require_target("a link")
    closure, rules = _Closure(group), []
    for name, facts in decided:
        report = target.position(name)
        known = {*problem.surrogate.domain, *facts}
        known |= {Comparison(fact.expression, False) for fact in facts if isinstance(fact, Comparison)}
        rule = _inside_another(problem, group, facts, known, closure.by_report[report] if group else [], run)
        rules.append(rule or (facts, None))
        if rule is None and not closure.add(Region(report, facts), len(decided) + _EXTRA_REGIONS):
            return cover_link(problem, group.trivial(), run)
    return Cover(group, closure.regions, closure.images, rules, uncovered)


def _plainly_empty_first(facts: Facts) -> Facts:
    return tuple(sorted(facts, key=lambda fact: fact != NEVER))


def _refute(problem: Problem, group: Group, facts: Facts, run: Run) -> tuple[Json, Tree] | Point:
    if NEVER in facts:
        return None, Tree(splits=[(NEVER, [])])
    hints, symmetry = group.without_loss(group.fixing_facts(facts))
    result = refute(Branch.root([*problem.surrogate.domain, *facts], hints), run.heartbeat)
    return (symmetry, result) if isinstance(result, Tree) else result


def _inside_another(
    problem: Problem, group: Group, facts: Facts, known: set[Condition], regions: list[Region], run: Run
) -> tuple[Facts, tuple[Json, Tree] | None] | None:
    """The facts of a region that holds all of a rule's points, with the proof of those that the rule lacks."""
    if not regions:
        return None
    region = min(regions, key=lambda region: len(set(region.facts) - known))
    unknown = [fact for fact in region.facts if fact not in known]
    if not unknown:
        return region.facts, None
    lemma = _refute(problem, group, conjuncts([~all_of(unknown), *facts]), run)
    return (region.facts, lemma) if isinstance(lemma, tuple) else None


class _Closure:
    def __init__(self, group: Group) -> None:
        self._group = group
        self._numbers: dict[tuple[int, frozenset[Condition]], int] = {}
        self.regions: list[Region] = []
        self.by_report: dict[int, list[Region]] = defaultdict(list)
        self.images: list[list[int]] = [[] for _ in group.generators]

    def add(self, seed: Region, limit: int) -> bool:
        """Add a region and its images, unless that makes more than `limit` regions."""
        done = len(self.regions)
        self._number(seed)
        while done < len(self.regions) <= limit:
            region = self.regions[done]
            for number, generator in enumerate(self._group.generators):
                facts = self._group.image(number, region.facts)
                image = Region(generator.reports[region.report], facts, (*region.word, number))
                self.images[number].append(self._number(image))
            done += 1
        return len(self.regions) <= limit

    def _number(self, region: Region) -> int:
        number = self._numbers.setdefault((region.report, frozenset(region.facts)), len(self.regions))
        if number == len(self.regions):
            self.regions.append(region)
            self.by_report[region.report].append(region)
        return number
