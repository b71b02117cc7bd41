"""Exact distances to polyhedra: formulas in the 1- and ∞-norms, and nearest points in the 2-norm."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from operator import add, sub

from flint import fmpq, fmpq_mat

from exactpoly.geometry.polyhedron import Polyhedron
from exactpoly.geometry.vectors import Rational, Vector, dot, fractions, unit


def distance_rows(polyhedron: Polyhedron, norm: str) -> list[Vector]:
    """Rows (b, *a) such that the distance from x is the largest of 0 and the b + ⟨a, x⟩, in "1" or "inf".

    The set plus ε times the unit ball has the same facet normals for every ε > 0, so ε = 1 finds them.
    """
    size = polyhedron.ambient_dimension
    segments = [[tuple(sign * x for x in unit(size, axis)) for sign in (1, -1)] for axis in range(size)]
    thick = polyhedron
    # The cube is a sum of segments, and adding them one at a time avoids its 2ᵈ vertices.
    for steps in segments if norm == "inf" else [[step for segment in segments for step in segment]]:
        points = {tuple(map(add, point, step)) for point in thick.points for step in steps}
        thick = Polyhedron.from_generators(size, sorted(points), thick.rays, thick.lines, using="ppl")
    rows = []
    for constant, *normal in thick.inequalities:
        length = sum(map(abs, normal)) if norm == "inf" else max(map(abs, normal))
        rows.append((1 - constant / length, *(-entry / length for entry in normal)))
    return rows


def nearest_points(first: Polyhedron, second: Polyhedron) -> tuple[Vector, Vector]:
    """A point of each non-empty polyhedron, at the least Euclidean distance.

    Let x range over first - second. The cone over the (1, x) comes nearest to (1, 0) above the shortest x.
    """
    zero = fractions([0] * first.ambient_dimension)
    columns = [(1, a, b) for a, b in product(first.points, second.points)]
    columns += [(0, step, zero) for step in _directions(first)]
    columns += [(0, zero, step) for step in _directions(second)]
    weights = _nonnegative_least_squares(
        [fractions((mass, *map(sub, a, b))) for mass, a, b in columns], unit(len(zero) + 1, 0)
    )
    masses, near, far = zip(*(columns[number] for number in weights), strict=True)
    total = dot(masses, weights.values())
    return (
        tuple(dot(entries, weights.values()) / total for entries in zip(*near, strict=True)),
        tuple(dot(entries, weights.values()) / total for entries in zip(*far, strict=True)),
    )


def squared_distance(first: Vector, second: Vector) -> Fraction:
    gaps = fractions(map(sub, first, second))
    return Fraction(dot(gaps, gaps))


def _directions(polyhedron: Polyhedron) -> list[Vector]:
    return [*polyhedron.rays, *polyhedron.lines, *(tuple(-x for x in line) for line in polyhedron.lines)]


def _nonnegative_least_squares(columns: Sequence[Vector], goal: Sequence[int]) -> dict[int, Fraction]:
    """The positive weights, by Lawson and Hanson's active set. In exact arithmetic it always ends."""
    weights: dict[int, Fraction] = {}
    while True:
        residual = [x - sum(w * columns[n][axis] for n, w in weights.items()) for axis, x in enumerate(goal)]
        gain, entering = max((dot(residual, column), number) for number, column in enumerate(columns))
        if gain <= 0:
            return weights
        weights[entering] = Fraction(0)
        while True:
            free = dict(zip(weights, _least_squares([columns[n] for n in weights], goal), strict=True))
            if min(free.values()) > 0:
                break
            step = min(weights[n] / (weights[n] - x) for n, x in free.items() if x <= 0)
            weights = {n: moved for n, w in weights.items() if (moved := w + step * (free[n] - w))}
        weights = free


def _least_squares(columns: Sequence[Vector], goal: Sequence[int]) -> list[Fraction]:
    def matrix(rows: Sequence[Sequence[Rational]]) -> fmpq_mat:
        return fmpq_mat([[fmpq(*entry.as_integer_ratio()) for entry in row] for row in rows])

    basis = matrix(columns)
    solution = (basis * basis.transpose()).solve(basis * matrix([goal]).transpose())
    return [Fraction(int(entry.p), int(entry.q)) for entry in solution.entries()]
