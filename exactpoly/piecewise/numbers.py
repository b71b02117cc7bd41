"""Reading numbers exactly."""

import math
import numbers
import re
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from exactpoly import limits
from exactpoly.errors import InputError, shorten
from exactpoly.geometry.vectors import Rational

# A float with more significant digits than this is the result of rounding, not something a person typed.
_SHORT_DECIMAL_DIGITS = 12
_TOO_LARGE: int = 10**limits.DIGITS


def rational(value: object) -> Fraction:
    """The exact number that `value` stands for: an integer, a fraction, a decimal, or text such as "1/3"."""
    return value if isinstance(value, Fraction) else Fraction(compact(value))


def compact(value: object) -> Rational:
    """Like `rational`, but an integer comes back as an `int`."""
    if isinstance(value, bool):
        raise InputError(f"{value} is a truth value, not a number")
    if isinstance(value, int):
        return value
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else value
    if isinstance(value, numbers.Rational):
        return compact(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, str):
        return _from_text(value)
    if isinstance(value, Decimal):
        return _from_decimal(value)
    if isinstance(value, numbers.Real):
        return _from_float(value)
    raise InputError(f"{shorten(repr(value))} is not a number")


def within_digit_limit(value: Rational) -> Rational:
    if abs(value.numerator) >= _TOO_LARGE or value.denominator >= _TOO_LARGE:
        raise too_many_digits()
    return value


def too_many_digits() -> InputError:
    return InputError(f"a number is past the limit of {limits.DIGITS:,} digits")


def _from_text(text: str) -> Rational:
    parts = text.replace("−", "-").split("/")
    try:
        decimals = [Decimal(part) for part in parts]
    except InvalidOperation:
        decimals = []
    if len(decimals) not in (1, 2):
        hint = "use a decimal point" if re.search(r"\d,\d", text) else "write it like 2, 0.25 or 1/3"
        raise InputError(f"'{shorten(text)}' is not a number; {hint}")
    if len(decimals) == 2 and decimals[1].is_zero():
        raise InputError(f"'{shorten(text)}' divides by zero")
    return compact(Fraction(*map(_from_decimal, decimals)))


def _from_decimal(value: Decimal) -> Rational:
    if not value.is_finite():
        raise InputError(f"{str(value).lower()} is not a finite number")
    if abs(value.adjusted()) > limits.DIGITS or len(value.as_tuple().digits) > limits.DIGITS:
        raise too_many_digits()
    return within_digit_limit(compact(Fraction(value)))


def _from_float(value: numbers.Real) -> Rational:
    if not math.isfinite(value):
        raise InputError(f"{value} is not a finite number")
    decimal = Decimal(str(value)).normalize()
    # NumPy's narrower floats have fewer digits to spare.
    most = _SHORT_DECIMAL_DIGITS if getattr(value, "itemsize", 8) >= 8 else _SHORT_DECIMAL_DIGITS // 3
    if len(decimal.as_tuple().digits) > most:
        likely = Fraction(decimal).limit_denominator(10 ** (most // 2))
        raise InputError(
            f"the float {value} is not a short decimal, so it may have been rounded; "
            f'if you mean {likely}, write Fraction({likely.numerator}, {likely.denominator}) or "{likely}"'
        )
    return _from_decimal(decimal)
