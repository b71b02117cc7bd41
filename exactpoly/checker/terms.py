"""Piecewise-linear forms and conditions. `Terms` makes one object of each, so `is` compares structure."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import gcd, lcm
from typing import Any

from .reading import Item, Rational


@dataclass(frozen=True, eq=False)
class Variable:
    family: str
    index: int


@dataclass(frozen=True, eq=False)
class Top:
    """The sum of the `count` largest arguments."""

    count: int
    arguments: tuple["Form", ...]


@dataclass(frozen=True, eq=False)
class Form:
    """(constant + Σ factor × atom) / denominator, in integers."""

    denominator: int
    constant: int
    factors: dict[Variable | Top, int]


@dataclass(frozen=True, eq=False)
class Comparison:
    """form < 0 if strict, else form ≤ 0."""

    form: Form
    strict: bool


@dataclass(frozen=True, eq=False)
class Junction:
    """All of the parts, or at least one of them."""

    needs_all: bool
    parts: tuple["Comparison | Junction", ...]


Condition = Comparison | Junction
Summands = Iterable[tuple[Rational, Form]]
Facts = frozenset[Condition]
ONE = Form(1, 1, {})


def add(summands: Summands) -> Form:
    """Σ weight × form."""
    listed = [(weight.numerator, weight.denominator * form.denominator, form) for weight, form in summands]
    denominator = lcm(*[divisor for _, divisor, _ in listed])
    constant = 0
    factors: dict[Variable | Top, int] = {}
    for numerator, divisor, form in listed:
        weight = numerator * (denominator // divisor)
        constant += weight * form.constant
        for atom, factor in form.factors.items():
            factors[atom] = factors.get(atom, 0) + weight * factor
    return Form(denominator, constant, {atom: factor for atom, factor in factors.items() if factor})


class Terms:
    def __init__(self) -> None:
        self._known: dict[object, Any] = {}
        self.negation = cache(self._negation)

    def _shared(self, key: object, term: Item) -> Item:
        known: Item = self._known.setdefault((type(term), key), term)
        return known

    def sum(self, summands: Summands) -> Form:
        form = add(summands)
        divisor = gcd(form.denominator, form.constant, *form.factors.values())
        factors = {atom: factor // divisor for atom, factor in form.factors.items()}
        form = Form(form.denominator // divisor, form.constant // divisor, factors)
        return self._shared((form.denominator, form.constant, frozenset(factors.items())), form)

    def variable(self, family: str, index: int) -> Form:
        return self.sum([(1, Form(1, 0, {self._shared((family, index), Variable(family, index)): 1}))])

    def top(self, count: int, arguments: Iterable[Form]) -> Form:
        top = Top(count, tuple(arguments))
        shared = self._shared((count, frozenset(Counter(top.arguments).items())), top)
        return self.sum([(1, Form(1, 0, {shared: 1}))])

    def at_most_zero(self, summands: Summands, strict: bool = False) -> Condition:
        form = self.sum(summands)
        if not form.factors:
            return self.junction(form.constant < 0 if strict else form.constant <= 0, [])
        return self._shared((form, strict), Comparison(form, strict))

    def junction(self, needs_all: bool, parts: Iterable[Condition]) -> Condition:
        flat: dict[Condition, None] = {}
        for part in parts:
            if isinstance(part, Junction) and part.needs_all == needs_all:
                flat.update(dict.fromkeys(part.parts))
            elif isinstance(part, Junction) and not part.parts:
                return part  # False among "all", or true among "any".
            else:
                flat[part] = None
        if len(flat) == 1:
            return next(iter(flat))
        return self._shared((needs_all, frozenset(flat)), Junction(needs_all, tuple(flat)))

    def _negation(self, condition: Condition) -> Condition:
        if isinstance(condition, Comparison):
            return self.at_most_zero([(-1, condition.form)], not condition.strict)
        return self.junction(not condition.needs_all, map(self.negation, condition.parts))

    def assume(self, facts: Facts, conditions: Iterable[Condition]) -> Facts:
        """`facts` with `conditions`: conjunctions are opened, and each < gives its ≤ as well."""
        added: set[Condition] = set()
        for condition in conditions:
            for part in (
                condition.parts if isinstance(condition, Junction) and condition.needs_all else [condition]
            ):
                added.add(part)
                if isinstance(part, Comparison) and part.strict:
                    added.add(self._shared((part.form, False), Comparison(part.form, False)))
        return facts | added

    def substitution(self, replace: Callable[[Variable], Form]) -> Callable[[Item], Item]:
        """The function that puts `replace(variable)` for each variable of a form or a condition."""

        @cache
        def image(term: Any) -> Any:
            if isinstance(term, Variable):
                return replace(term)
            if isinstance(term, Top):
                return self.top(term.count, map(image, term.arguments))
            if isinstance(term, Form):
                whole = add(
                    [(term.constant, ONE), *((factor, image(atom)) for atom, factor in term.factors.items())]
                )
                return self.sum(
                    [(1, Form(whole.denominator * term.denominator, whole.constant, whole.factors))]
                )
            if isinstance(term, Comparison):
                return self.at_most_zero([(1, image(term.form))], term.strict)
            return self.junction(term.needs_all, map(image, term.parts))

        return image


class Point:
    """Values at x + t·d for all small t > 0, as pairs (value at x, slope), which compare as tuples do."""

    def __init__(self, point: Iterable[Rational], direction: Iterable[Rational]) -> None:
        self._coordinates = list(zip(point, direction, strict=True))
        self.germ: Callable[[Variable | Top | Form], tuple[Rational, ...]] = cache(self._germ)
        self.meets: Callable[[Condition], bool] = cache(self._meets)

    def _germ(self, term: Variable | Top | Form) -> tuple[Rational, ...]:
        if isinstance(term, Variable):
            return self._coordinates[term.index]
        if isinstance(term, Top):
            largest = sorted(map(self.germ, term.arguments), reverse=True)[: term.count]
            return sum(germ[0] for germ in largest), sum(germ[1] for germ in largest)
        value = term.constant + sum(factor * self.germ(atom)[0] for atom, factor in term.factors.items())
        slope = sum(factor * self.germ(atom)[1] for atom, factor in term.factors.items())
        if term.denominator == 1:
            return value, slope
        return Fraction(value, term.denominator), Fraction(slope, term.denominator)

    def _meets(self, condition: Condition) -> bool:
        if isinstance(condition, Junction):
            return (all if condition.needs_all else any)(map(self.meets, condition.parts))
        germ = self.germ(condition.form)
        return germ < (0, 0) if condition.strict else germ <= (0, 0)
