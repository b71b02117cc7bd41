"""Enumeration by cddlib, in its exact arithmetic: plain `cdd` would round fractions silently."""

from collections.abc import Sequence
from typing import Any

import cdd
import cdd.gmp

from exactpoly.geometry.descriptions import Constraints, Generators
from exactpoly.geometry.vectors import Rational, Vector, dot, fractions, unit


def generators_of(constraints: Constraints) -> Generators:
    size = constraints.dimension
    # Without the row 1 ≥ 0, cdd omits the origin of a cone and takes a matrix with no rows as infeasible.
    rows: list[Sequence[Rational]] = [unit(size + 1, 0), *constraints.inequalities]
    found, lines = _convert(rows, constraints.equalities, cdd.RepType.INEQUALITY)
    points = tuple(tuple(entry / row[0] for entry in row[1:]) for row in found if row[0])
    if not points:
        return Generators(size)
    return Generators(
        size, points, tuple(row[1:] for row in found if not row[0]), tuple(row[1:] for row in lines)
    )


def constraints_of(generators: Generators) -> Constraints:
    rows: list[Sequence[Rational]] = [(1, *point) for point in generators.points]
    rows += [(0, *ray) for ray in generators.rays]
    inequalities, equalities = _convert(
        rows, [(0, *line) for line in generators.lines], cdd.RepType.GENERATOR
    )
    # cdd lists the face at infinity, 1 ≥ 0, in any disguise that the equalities allow. No point is on it.
    facets = [row for row in inequalities if any(dot((1, *point), row) == 0 for point in generators.points)]
    return Constraints(generators.dimension, tuple(facets), tuple(equalities))


def _convert(
    one_sided: Sequence[Sequence[Rational]], two_sided: Sequence[Sequence[Rational]], kind: Any
) -> tuple[list[Vector], list[Vector]]:
    """The one-sided and the two-sided rows of the other description."""
    rows = [*two_sided, *one_sided]
    matrix = cdd.gmp.matrix_from_array(rows, lin_set=set(range(len(two_sided))), rep_type=kind)
    output = cdd.gmp.copy_output(cdd.gmp.polyhedron_from_matrix(matrix))
    found, linear = [fractions(row) for row in output.array], output.lin_set
    return [row for index, row in enumerate(found) if index not in linear], [
        found[index] for index in sorted(linear)
    ]
