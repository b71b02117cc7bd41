"""The functions from which losses and links are written. Each takes arguments, lists or generators."""

import numbers
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, permutations
from math import factorial

from exactpoly import limits
from exactpoly.errors import InputError
from exactpoly.geometry.vectors import Rational
from exactpoly.piecewise.expression import (
    Condition,
    Expression,
    as_condition,
    as_expression,
    combination,
    junction,
    top_sum,
    variable,
)
from exactpoly.piecewise.numbers import compact


def variables(names: str | int) -> tuple[Expression, ...]:
    """Variables to write a surrogate in: `variables("a b")`, or `variables(3)` for u[0], u[1] and u[2]."""
    if isinstance(names, str):
        return tuple(map(variable, names.replace(",", " ").split()))
    return tuple(map(variable, indexed_names(names)))


def indexed_names(dimension: int) -> tuple[str, ...]:
    limits.require_within(dimension, limits.DIMENSION, "dimensions")
    return tuple(f"u[{index}]" for index in range(dimension))


def flatten(arguments: Iterable[object]) -> Iterator[object]:
    for argument in arguments:
        if isinstance(argument, Iterable) and not isinstance(argument, str):
            yield from argument
        else:
            yield argument


def total(*arguments: object) -> Expression:
    return combination((1, summand) for summand in _expressions(arguments))


def maximum(*arguments: object) -> Expression:
    """The largest argument."""
    return top_sum(1, _at_least_one(arguments))


def minimum(*arguments: object) -> Expression:
    """The smallest argument."""
    return -top_sum(1, [-argument for argument in _at_least_one(arguments)])


def pos(argument: object) -> Expression:
    """The positive part, max(0, argument)."""
    return top_sum(1, [Expression(), as_expression(argument)])


def sum_largest(count: int, *arguments: object) -> Expression:
    """The sum of the `count` largest arguments."""
    expressions = _expressions(arguments)
    return top_sum(_rank(count, 0, len(expressions)), expressions)


def kth_largest(rank: int, *arguments: object) -> Expression:
    """The argument in place `rank` from the top, counting from 1. It is not convex, so it suits links."""
    expressions = _expressions(arguments)
    if _rank(rank, 1, len(expressions)) == len(expressions):
        return minimum(expressions)
    return top_sum(rank, expressions) - top_sum(rank - 1, expressions)


def all_of(*conditions: object) -> Condition:
    """The condition that every one of `conditions` holds."""
    return junction(map(as_condition, flatten(conditions)), needs_all=True)


def any_of(*conditions: object) -> Condition:
    """The condition that at least one of `conditions` holds."""
    return junction(map(as_condition, flatten(conditions)), needs_all=False)


def lovasz(set_function: Callable[[tuple[int, ...]], object], *arguments: object) -> Expression:
    """The Lovász extension of an increasing submodular function, which takes sorted tuples of positions."""
    coordinates = _expressions(arguments)
    size = len(coordinates)
    limits.require_within(size, limits.LOVASZ_COORDINATES, "coordinates in a Lovász extension")
    values = {
        frozenset(subset): compact(set_function(subset))
        for count in range(size + 1)
        for subset in combinations(range(size), count)
    }
    _require_increasing_submodular(values, size)
    if all(value == values[frozenset(range(len(subset)))] for subset, value in values.items()):
        gains = [*(_gain(values, range(count), count) for count in range(size)), 0]
        return combination(
            (gains[count - 1] - gains[count], top_sum(count, coordinates)) for count in range(1, size + 1)
        )
    limits.require_within(factorial(size), limits.LOVASZ_ORDERINGS, "orderings in a Lovász extension")
    return maximum(
        combination(
            (_gain(values, order[:place], item), coordinates[item]) for place, item in enumerate(order)
        )
        for order in permutations(range(size))
    )


def _gain(values: dict[frozenset[int], Rational], subset: Iterable[int], item: int) -> Rational:
    before = frozenset(subset)
    return values[before | {item}] - values[before]


def _require_increasing_submodular(values: dict[frozenset[int], Rational], size: int) -> None:
    if values[frozenset()]:
        raise InputError("the set function must be 0 on the empty set")
    for subset in values:
        outside = [item for item in range(size) if item not in subset]
        for item in outside:
            if _gain(values, subset, item) < 0:
                raise InputError(
                    f"the set function is not increasing: adding {item} to {sorted(subset)} lowers it"
                )
        for item, other in combinations(outside, 2):
            if _gain(values, subset | {other}, item) > _gain(values, subset, item):
                raise InputError(
                    f"the set function is not submodular: {item} adds more to "
                    f"{sorted(subset | {other})} than to {sorted(subset)}"
                )


def _expressions(arguments: Sequence[object]) -> list[Expression]:
    return [as_expression(argument) for argument in flatten(arguments)]


def _at_least_one(arguments: Sequence[object]) -> list[Expression]:
    if expressions := _expressions(arguments):
        return expressions
    raise InputError("there is no largest or smallest of an empty list")


def _rank(count: object, least: int, most: int) -> int:
    if isinstance(count, numbers.Integral) and least <= int(count) <= most:
        return int(count)
    raise InputError(f"k must be an integer from {least} to {most}, the number of values, but it is {count}")
