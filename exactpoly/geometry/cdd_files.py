"""Polyhedra as the .ine and .ext files of cddlib, which lrs and polymake also read."""

from collections.abc import Sequence

from exactpoly.geometry.polyhedron import Polyhedron
from exactpoly.geometry.vectors import Rational, unit


def ine_text(polyhedron: Polyhedron) -> str:
    # Without the row 1 ≥ 0, cdd omits the origin of a cone and takes a matrix with no rows as infeasible.
    trivial = unit(polyhedron.ambient_dimension + 1, 0)
    return _text("H", polyhedron.equalities, [*polyhedron.inequalities, trivial])


def ext_text(polyhedron: Polyhedron) -> str:
    """The generators of a non-empty polyhedron."""
    one_sided: list[Sequence[Rational]] = [(1, *point) for point in polyhedron.points]
    one_sided += [(0, *ray) for ray in polyhedron.rays]
    return _text("V", [(0, *line) for line in polyhedron.lines], one_sided)


def _text(kind: str, two_sided: Sequence[Sequence[Rational]], one_sided: Sequence[Sequence[Rational]]) -> str:
    rows = [*two_sided, *one_sided]
    linearity = " ".join(map(str, ["linearity", len(two_sided), *range(1, len(two_sided) + 1)]))
    lines = [
        f"{kind}-representation",
        *([linearity] if two_sided else []),
        "begin",
        f"{len(rows)} {len(rows[0])} rational",
        *(" ".join(map(str, row)) for row in rows),
        "end",
    ]
    return "\n".join(lines) + "\n"
