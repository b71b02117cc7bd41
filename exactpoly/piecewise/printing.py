"""Expressions and conditions as text, in the syntax of problem files."""

from exactpoly import limits
from exactpoly.geometry.vectors import Rational
from exactpoly.piecewise.expression import Atom, Comparison, Condition, Expression, Junction, Top


def expression_text(expression: Expression) -> str:
    parts = [term_text(atom, factor) for atom, factor in expression.terms.items()]
    if expression.constant or not parts:
        parts.insert(0 if expression.constant > 0 else len(parts), str(expression.constant))
    if len(parts) > limits.OPERATORS_IN_A_ROW:
        return f"sum({', '.join(parts)})"
    parts.sort(key=lambda part: part.startswith("-"))
    return parts[0] + "".join(f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts[1:])


def term_text(atom: Atom, factor: Rational) -> str:
    if isinstance(atom, str):
        text = atom
    elif factor < 0 and reads_as_minimum(atom):
        text, factor = f"min({', '.join(expression_text(-argument) for argument in atom.arguments)})", -factor
    else:
        text = _top_text(atom)
    numerator, denominator = abs(factor.numerator), factor.denominator
    return "".join([
        "-" if factor < 0 else "",
        f"{numerator}*" if numerator != 1 else "",
        text,
        f"/{denominator}" if denominator != 1 else "",
    ])  # fmt: skip


def absolute_argument(top: Top) -> Expression | None:
    """x, if the atom is |x|."""
    first, *others = top.arguments
    return first if len(others) == 1 and others[0].key == (-first).key else None


def positive_part_argument(top: Top) -> Expression | None:
    """x, if the atom is max(0, x)."""
    others = [argument for argument in top.arguments if argument.terms or argument.constant]
    return others[0] if len(top.arguments) == 2 and len(others) == 1 else None


def reads_as_minimum(top: Top) -> bool:
    """Whether minus this atom has fewer minus signs as a minimum than as a maximum."""
    if top.count > 1 or absolute_argument(top) is not None:
        return False
    signs = [1 if factor < 0 else -1 for argument in top.arguments for factor in argument.terms.values()]
    is_even = sum(signs) == 0 and positive_part_argument(top) is None
    return sum(signs) > 0 or is_even or not top.has_convex_arguments


def sides(comparison: Comparison) -> tuple[Expression, str, Expression]:
    """The comparison as a person would write it: no negative terms, and a constant on the right."""
    expression = comparison.expression
    lower: dict[Atom, Rational] = {}
    upper: dict[Atom, Rational] = {}
    for atom, factor in expression.terms.items():
        if (factor > 0) != (isinstance(atom, Top) and reads_as_minimum(atom)):
            lower[atom] = factor
        else:
            upper[atom] = -factor
    equal = "" if comparison.strict else "="
    if upper:
        return Expression(0, upper), ">" + equal, Expression(expression.constant, lower)
    return Expression(0, lower), "<" + equal, Expression(-expression.constant)


def relations(condition: Junction) -> list[Condition | tuple[Expression, str, Expression]]:
    """The parts of a junction, with two opposite comparisons merged into one `==` or `!=`."""
    waiting = dict.fromkeys(condition.parts)
    merged: list[Condition | tuple[Expression, str, Expression]] = []
    for part in condition.parts:
        if part not in waiting:
            continue
        if isinstance(part, Comparison) and part.strict != condition.needs_all:
            opposite = Comparison(-part.expression, part.strict)
            if opposite in waiting:
                del waiting[opposite]
                left, _, right = sides(part)
                merged.append((left, "==" if condition.needs_all else "!=", right))
                continue
        merged.append(sides(part) if isinstance(part, Comparison) else part)
    return merged


def condition_text(condition: Condition, *, enclosed: bool = False) -> str:
    if isinstance(condition, Comparison):
        return " ".join(map(str, sides(condition)))
    assert isinstance(condition, Junction)
    parts = [
        " ".join(map(str, part)) if isinstance(part, tuple) else condition_text(part, enclosed=True)
        for part in relations(condition)
    ]
    text = (" and " if condition.needs_all else " or ").join(parts) or str(condition.needs_all)
    return f"({text})" if enclosed and len(parts) > 1 else text


def _top_text(top: Top) -> str:
    if (argument := absolute_argument(top)) is not None:
        return f"abs({argument})"
    if (argument := positive_part_argument(top)) is not None:
        return f"pos({argument})"
    arguments = ", ".join(map(expression_text, top.arguments))
    return f"max({arguments})" if top.count == 1 else f"sum_largest({top.count}, {arguments})"
