"""Sublevel sets of convex expressions as polyhedra, by cutting planes, so that few affine pieces are formed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from exactpoly.analysis.run import Run
from exactpoly.errors import Undecided
from exactpoly.geometry.polyhedron import Polyhedron
from exactpoly.geometry.vectors import IntVector, Rational, dot, primitive, unit
from exactpoly.piecewise.expression import Atom, Expression, Top

Row = tuple[Rational, ...]

GENERATOR_LIMIT = 2_000
# Each cut can double the vertices, and the limit is only looked at between rounds.
_CUTS_IN_A_ROUND = 6


class Tangents:
    """The affine pieces (b, *a) of convex expressions that are largest at a generator.

    A generator (s, *x) is the point x/s if s > 0, and the direction x if s = 0. There the piece with the
    largest slope is taken, so one rule serves both.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._size = len(names) + 1
        self._axes: dict[Atom, Row] = {name: unit(self._size, axis) for axis, name in enumerate(names, 1)}
        self._known: dict[IntVector, dict[Atom, Row]] = {}

    def at(self, expression: Expression, generator: IntVector) -> Row:
        if generator not in self._known:
            self._known[generator] = dict(self._axes)
        known = self._known[generator]
        row = [expression.constant, *[0] * (self._size - 1)]
        for atom, factor in expression.terms.items():
            if atom not in known:
                assert isinstance(atom, Top)
                pieces = [self.at(argument, generator) for argument in atom.arguments]
                pieces.sort(key=lambda piece: (dot(piece, generator), piece[0]), reverse=True)
                known[atom] = tuple(map(sum, zip(*pieces[: atom.count], strict=True)))
            for axis, entry in enumerate(known[atom]):
                if entry:
                    row[axis] += factor * entry
        return tuple(row)


def generators(polyhedron: Polyhedron) -> list[IntVector]:
    """In the form that `Tangents` takes. A line gives two."""
    backwards = [[-entry for entry in line] for line in polyhedron.lines]
    directions = (*polyhedron.lines, *backwards, *polyhedron.rays)
    return [*(primitive((0, *d)) for d in directions), *(primitive((1, *x)) for x in polyhedron.points)]


def carve(start: Polyhedron, cuts_at: Callable[[IntVector], Iterable[Row]], run: Run) -> Polyhedron:
    """Impose ⟨row, (1, x)⟩ ≤ 0 for the rows that `cuts_at` raises against a generator, until it raises none."""
    polyhedron, accepted = start, set[IntVector]()

    def cuts() -> Iterator[IntVector]:
        seen: list[Row] = []
        for generator in generators(polyhedron):
            if generator not in accepted and not any(dot(row, generator) > 0 for row in seen):
                seen += (rows := list(cuts_at(generator)))
                yield from (primitive([-entry for entry in row]) for row in rows)
                if not rows:
                    accepted.add(generator)

    while new := list(islice(cuts(), _CUTS_IN_A_ROUND)):
        run.heartbeat()
        rows = [*polyhedron.inequalities, *new]
        polyhedron = Polyhedron.from_constraints(start.ambient_dimension, rows, polyhedron.equalities)
        if len(polyhedron.points) + len(polyhedron.rays) > GENERATOR_LIMIT:
            raise Undecided(f"a polyhedron has more vertices and rays than the limit of {GENERATOR_LIMIT:,}")
    return polyhedron


def sublevel_set(
    start: Polyhedron, expressions: Sequence[Expression], tangents: Tangents, run: Run
) -> Polyhedron:
    """The part of `start` on which each of the convex expressions is at most 0."""

    def cuts_at(generator: IntVector) -> list[Row]:
        rows = (tangents.at(expression, generator) for expression in expressions)
        return [row for row in rows if dot(row, generator) > 0]

    return carve(start, cuts_at, run)
