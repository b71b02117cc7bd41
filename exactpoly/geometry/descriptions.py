"""The two descriptions of a closed polyhedron."""

from dataclasses import dataclass

from exactpoly.geometry.vectors import Vector


@dataclass(frozen=True)
class Constraints:
    """The points x with b + ⟨a, x⟩ ≥ 0 for each inequality (b, *a), and = 0 for each equality."""

    dimension: int
    inequalities: tuple[Vector, ...] = ()
    equalities: tuple[Vector, ...] = ()


@dataclass(frozen=True)
class Generators:
    """The convex hull of `points`, plus the cone of `rays`, plus the span of `lines`."""

    dimension: int
    points: tuple[Vector, ...] = ()
    rays: tuple[Vector, ...] = ()
    lines: tuple[Vector, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not self.points
