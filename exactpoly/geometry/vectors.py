"""Exact vectors."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm
from operator import mul
from typing import TypeVar, overload

# Integers stay `int` in inner loops, where `Fraction` is many times slower. Users only see `Fraction`.
Rational = int | Fraction
Vector = tuple[Fraction, ...]
IntVector = tuple[int, ...]
# The factors of the variables that occur, by number, and a constant.
SparseRow = tuple[Mapping[int, int], int]

_Entry = TypeVar("_Entry")


@overload
def dot(left: Iterable[int], right: Iterable[int]) -> int: ...
@overload
def dot(left: Iterable[Rational], right: Iterable[Fraction]) -> Fraction: ...
@overload
def dot(left: Iterable[Rational], right: Iterable[Rational]) -> Rational: ...
def dot(left: Iterable[Rational], right: Iterable[Rational]) -> Rational:
    total: Rational = sum(map(mul, left, right))
    return total


def fractions(entries: Iterable[Rational]) -> Vector:
    return tuple(map(Fraction, entries))


def common_denominator(entries: Iterable[Rational]) -> int:
    return lcm(*{entry.denominator for entry in entries})


def scaled(entries: Iterable[Rational], denominator: int) -> IntVector:
    """The entries times a common denominator of theirs."""
    return tuple(entry.numerator * (denominator // entry.denominator) for entry in entries)


def primitive(entries: Sequence[Rational]) -> IntVector:
    """The shortest integer vector with the same direction."""
    integers = scaled(entries, common_denominator(entries))
    divisor = gcd(*integers) or 1
    return tuple(entry // divisor for entry in integers)


def normalized(weights: Sequence[Rational]) -> Vector:
    """The distribution in proportion to `weights`."""
    total = sum(weights)
    return tuple(Fraction(weight, total) for weight in weights)


def unit(size: int, position: int) -> IntVector:
    return tuple(int(index == position) for index in range(size))


def moved(entries: Sequence[_Entry], permutation: Sequence[int]) -> tuple[_Entry, ...]:
    """The vector in which the entry at i has moved to permutation[i]."""
    result = list(entries)
    for entry, position in zip(entries, permutation, strict=True):
        result[position] = entry
    return tuple(result)


def vector_text(entries: Iterable[object]) -> str:
    return "(" + ", ".join(map(str, entries)) + ")"
