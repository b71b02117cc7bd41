"""Conversion to and from sympy, node by node: no text is ever parsed by sympy."""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import combinations
from typing import Any

import sympy

from exactpoly.errors import InputError, shorten
from exactpoly.geometry.vectors import Rational
from exactpoly.piecewise.expression import (
    Atom,
    Comparison,
    Condition,
    Expression,
    Junction,
    as_condition,
    variable,
)
from exactpoly.piecewise.functions import all_of, any_of, maximum, minimum, total
from exactpoly.piecewise.numbers import compact
from exactpoly.piecewise.printing import absolute_argument, sides

_FUNCTIONS: dict[type, Callable[..., Expression]] = {
    sympy.Add: total,
    sympy.Mul: lambda *factors: reduce(operator.mul, factors),
    sympy.Pow: operator.pow,
    sympy.Max: maximum,
    sympy.Min: minimum,
    sympy.Abs: operator.abs,
}
_RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def expression_from_sympy(value: Any) -> Expression:
    if isinstance(value, sympy.Symbol | sympy.Indexed):
        return variable(str(value))
    if isinstance(value, sympy.Rational):
        return Expression(compact(value))
    if isinstance(value, sympy.Float):
        return Expression(compact(float(value)))
    if type(value) in _FUNCTIONS and not value.is_number:
        return _FUNCTIONS[type(value)](*map(expression_from_sympy, value.args))
    raise InputError(
        f"{shorten(str(value))} is not piecewise linear with rational numbers; use Max, Min and Abs"
    )


def condition_from_sympy(value: Any) -> Condition:
    if isinstance(value, sympy.Rel):
        return as_condition(_RELATIONS[value.rel_op](*map(expression_from_sympy, value.args)))
    if isinstance(value, sympy.And | sympy.Or):
        return (all_of if isinstance(value, sympy.And) else any_of)(map(condition_from_sympy, value.args))
    if isinstance(value, sympy.Not):
        return ~condition_from_sympy(value.args[0])
    if value in (sympy.true, sympy.false):
        return as_condition(bool(value))
    raise InputError(f"{shorten(str(value))} is not a condition; use comparisons with And, Or and Not")


def number_to_sympy(value: Rational) -> Any:
    return sympy.Rational(*value.as_integer_ratio())


def expression_to_sympy(expression: Expression) -> Any:
    """The expression in plain symbols that have the variables' names."""
    terms = (number_to_sympy(factor) * _atom_to_sympy(atom) for atom, factor in expression.terms.items())
    return sympy.Add(number_to_sympy(expression.constant), *terms)


def condition_to_sympy(condition: Condition) -> Any:
    if isinstance(condition, Comparison):
        left, relation, right = sides(condition)
        return _RELATIONS[relation](expression_to_sympy(left), expression_to_sympy(right))
    assert isinstance(condition, Junction)
    return (sympy.And if condition.needs_all else sympy.Or)(*map(condition_to_sympy, condition.parts))


def _atom_to_sympy(atom: Atom) -> Any:
    if isinstance(atom, str):
        return sympy.Symbol(atom)
    if (argument := absolute_argument(atom)) is not None:
        return sympy.Abs(expression_to_sympy(argument))
    subsets = combinations(map(expression_to_sympy, atom.arguments), atom.count)
    # Evaluating a Max compares its arguments in pairs, which is slow and gains nothing here.
    return sympy.Max(*(sympy.Add(*subset) for subset in subsets), evaluate=False)
