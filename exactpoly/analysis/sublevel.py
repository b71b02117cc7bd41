"""Sublevel sets of convex expressions as polyhedra, by cutting planes, so that few affine pieces are formed."""

from collections.abc import Sequence

from exactpoly.analysis.run import Run
from exactpoly.geometry.carving import carve
from exactpoly.geometry.polyhedron import Polyhedron
from exactpoly.geometry.vectors import IntVector, Rational, dot, unit
from exactpoly.piecewise.expression import Atom, Expression, Top

Row = tuple[Rational, ...]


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


def sublevel_set(
    start: Polyhedron, expressions: Sequence[Expression], tangents: Tangents, run: Run
) -> Polyhedron:
    """The part of `start` on which each of the convex expressions is at most 0."""

    def objection(generator: IntVector) -> Row | None:
        rows = (tangents.at(expression, generator) for expression in expressions)
        return next((row for row in rows if dot(row, generator) > 0), None)

    walls: list[Row] = [*start.inequalities, *carve(start, objection, run.heartbeat)]
    return Polyhedron.from_constraints(start.ambient_dimension, walls, start.equalities)
