"""Exact values of expressions and conditions, at a point or just beside it."""

from collections.abc import Mapping
from fractions import Fraction

from exactpoly.geometry.vectors import Rational
from exactpoly.piecewise.expression import Atom, Comparison, Condition, Expression, Junction, Top
from exactpoly.piecewise.numbers import compact

# A value and its rate of change. Tuples compare as the values do for all small steps.
Germ = tuple[Rational, Rational]


class Evaluation:
    """Values at `point + t·direction` for all small t > 0. A variable that is left out is 0."""

    def __init__(
        self, point: Mapping[str, Rational], direction: Mapping[str, Rational] | None = None
    ) -> None:
        self.point = point
        self.direction = direction or {}
        self._atoms: dict[Atom, Germ] = {}
        self._expressions: dict[str, Germ] = {}

    def value(self, expression: Expression) -> Fraction:
        """The limit as t goes to 0, which is the value at the point."""
        return Fraction(self.germ(expression)[0])

    def germ(self, expression: Expression) -> Germ:
        if expression.key not in self._expressions:
            value, slope = expression.constant, compact(0)
            for atom, factor in expression.terms.items():
                atom_value, atom_slope = self._atoms.get(atom) or self._atom_germ(atom)
                if atom_value:
                    value += factor * atom_value
                if atom_slope:
                    slope += factor * atom_slope
            self._expressions[expression.key] = value, slope
        return self._expressions[expression.key]

    def holds(self, condition: Condition) -> bool:
        if isinstance(condition, Comparison):
            germ = self.germ(condition.expression)
            return germ < (0, 0) if condition.strict else germ <= (0, 0)
        assert isinstance(condition, Junction)
        return (all if condition.needs_all else any)(map(self.holds, condition.parts))

    def _atom_germ(self, atom: Atom) -> Germ:
        if isinstance(atom, Top):
            largest = sorted(map(self.germ, atom.arguments), reverse=True)[: atom.count]
            germ = sum(value for value, _ in largest), sum(slope for _, slope in largest)
        else:
            germ = compact(self.point.get(atom, 0)), compact(self.direction.get(atom, 0))
        self._atoms[atom] = germ
        return germ
