"""The double description method, with sets of rays and of rows as bits of integers."""

from collections.abc import Iterable, Iterator
from math import gcd
from operator import mul

from .reading import require
from .symmetry import Integers

RAY_LIMIT = 1_000_000


def primitive(entries: Iterable[int]) -> Integers:
    listed = list(entries)
    divisor = gcd(*listed) or 1
    return tuple(entry // divisor for entry in listed)


def extreme_rays(roof: Integers, rows: Iterable[Integers]) -> list[Integers]:
    """The extreme rays of {(x, t): x ≥ 0, t ≤ ⟨roof, x⟩, and ⟨row, (x, t)⟩ ≥ 0 for every row}."""
    size = len(roof) + 1
    rays = {
        ray: (*(int(axis == ray) for axis in range(size - 1)), height)
        for ray, height in enumerate((*roof, -1))
    }
    # The first cone is simplicial: ray i is on every one of its `size` walls but wall i.
    walls_of = {ray: (1 << size) - 1 - (1 << ray) for ray in rays}
    rays_on = list(walls_of.values())
    unused = size
    for row in rows:
        values = {ray: sum(map(mul, row, entries)) for ray, entries in rays.items()}
        outside = _mask(ray for ray in rays if values[ray] < 0)
        if not outside:
            continue
        on_wall, alive = _mask(ray for ray in rays if not values[ray]), _mask(rays)
        inside = alive - outside - on_wall
        crossings = [
            (
                primitive(
                    values[kept] * a - values[cut] * b for a, b in zip(rays[cut], rays[kept], strict=True)
                ),
                shared,
            )
            for cut in _bits(outside)
            for kept in _bits(_sharing(size - 2, [rays_on[wall] for wall in _bits(walls_of[cut])], inside))
            # Two rays span an edge exactly when no third is on all the walls that they share.
            if _on_all(shared := walls_of[cut] & walls_of[kept], rays_on, alive) == 1 << cut | 1 << kept
        ]
        for ray in _bits(outside):
            del rays[ray], walls_of[ray]
        for ray in _bits(on_wall):
            walls_of[ray] |= 1 << len(rays_on)
        rays_on.append(on_wall)
        for entries, shared in crossings:
            rays[unused], walls_of[unused] = entries, shared | 1 << len(rays_on) - 1
            for wall in _bits(walls_of[unused]):
                rays_on[wall] |= 1 << unused
            unused += 1
        require(unused <= RAY_LIMIT, f"the corners are past the limit of {RAY_LIMIT:,} rays")
    return list(rays.values())


def _sharing(least: int, walls: list[int], candidates: int) -> int:
    """The candidates that are on at least `least` of the walls, as the two ends of an edge must be."""
    missing_at_most = [candidates] * (len(walls) - least + 1)
    for wall in walls:
        missing_at_most = [
            now & wall | fewer for now, fewer in zip(missing_at_most, [0, *missing_at_most], strict=False)
        ]
    return missing_at_most[-1]


def _on_all(walls: int, rays_on: list[int], rays: int) -> int:
    for wall in _bits(walls):
        rays &= rays_on[wall]
    return rays


def _mask(positions: Iterable[int]) -> int:
    return sum(1 << position for position in positions)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (position := mask.bit_length() - 1)
        mask ^= 1 << position
