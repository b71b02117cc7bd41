"""Orbits, and the permutations that keep blocks of positions in place."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import factorial, prod
from typing import TypeVar

from exactpoly.errors import Undecided
from exactpoly.geometry.vectors import Rational

ORBIT_LIMIT = 1_000_000

_Member = TypeVar("_Member", bound=Hashable)
_Number = TypeVar("_Number", bound=Rational)


def orbit(seeds: Iterable[_Member], moves: Sequence[Callable[[_Member], _Member]]) -> Iterator[_Member]:
    """The seeds and all their images, each once, nearest first."""
    found = dict.fromkeys(seeds)
    members = list(found)
    for member in members:
        yield member
        for move in moves:
            if (image := move(member)) not in found:
                found[image] = None
                members.append(image)
        if len(members) > ORBIT_LIMIT:
            raise Undecided(
                f"an orbit of the problem's symmetries is past the limit of {ORBIT_LIMIT:,} members"
            )


def orbits(
    members: Iterable[_Member], moves: Sequence[Callable[[_Member], _Member]]
) -> Iterator[list[_Member]]:
    """The orbits that meet `members`, in order of first appearance."""
    seen: set[_Member] = set()
    for member in members:
        if member not in seen:
            seen.update(whole := list(orbit([member], moves)))
            yield whole


@dataclass(frozen=True)
class Blocks:
    """A partition of positions. It stands for all permutations that keep each position in its block."""

    blocks: tuple[tuple[int, ...], ...]

    @classmethod
    def joining(cls, size: int, pairs: Iterable[Sequence[int]] = ()) -> "Blocks":
        """The finest partition in which each pair lies in one block."""
        block_of: dict[int, tuple[int, ...]] = {position: (position,) for position in range(size)}
        for first, second in pairs:
            joined = tuple(sorted({*block_of[first], *block_of[second]}))
            block_of.update(dict.fromkeys(joined, joined))
        return cls(tuple(sorted(set(block_of.values()))))

    @cached_property
    def movable(self) -> list[tuple[int, ...]]:
        return [block for block in self.blocks if len(block) > 1]

    def sort(self, entries: Sequence[_Number], *, descending: bool = True) -> tuple[_Number, ...]:
        result = list(entries)
        for block in self.movable:
            for position, entry in zip(
                block, sorted([entries[i] for i in block], reverse=descending), strict=True
            ):
                result[position] = entry
        return tuple(result)

    def count_images(self, entries: Sequence[Rational]) -> int:
        repeats = [count for block in self.movable for count in Counter(entries[i] for i in block).values()]
        return prod(factorial(len(block)) for block in self.movable) // prod(map(factorial, repeats))

    def images(self, entries: Sequence[_Number]) -> Iterator[tuple[_Number, ...]]:
        """Every distinct rearrangement within the blocks."""
        current = list(self.sort(entries))
        while True:
            yield tuple(current)
            if not any(_advance(current, block) for block in self.movable):
                return


def _advance(entries: list[_Number], block: tuple[int, ...]) -> bool:
    """Step a block to its previous arrangement in lexicographic order; after the least, start over."""
    values = [entries[position] for position in block]
    place = next((i for i in range(len(values) - 2, -1, -1) if values[i] > values[i + 1]), -1)
    if place >= 0:
        other = next(i for i in range(len(values) - 1, place, -1) if values[i] < values[place])
        values[place], values[other] = values[other], values[place]
    values[place + 1 :] = values[: place if place >= 0 else None : -1]
    for position, value in zip(block, values, strict=True):
        entries[position] = value
    return place >= 0
