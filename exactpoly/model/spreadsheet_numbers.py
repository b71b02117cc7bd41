"""Numbers as spreadsheets show them: decimal commas, grouped digits, mixed fractions, percentages, currency."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

from exactpoly.errors import InputError, shorten
from exactpoly.piecewise.numbers import rational

_CURRENCY = r"[$€£¥₹]"
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+"
# Such as 1,500 or 2.125: one mark, with three digits after it.
_TWO_READINGS = r"[1-9]\d{0,2}[.,]\d{3}"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|\d{1,2}(?:[-/]|\. ?)[^\W\d_]{3,4}\.?|[^\W\d_]{3,4}[-/]\d{1,2}"


def looks_like_number(cell: str) -> bool:
    return re.fullmatch(r"[.,]?\d[\d.,/ '’]*([eE][-+]?\d+)?", _unwrapped(cell)[1]) is not None


class NumberStyle:
    """The decimal mark of one table, which its unambiguous cells settle for the others."""

    def __init__(self, cells: Iterable[str], delimiter: str) -> None:
        distinct = set(cells)
        digits = (_unwrapped(cell)[1] for cell in distinct if looks_like_number(cell))
        self._marks = {mark for text in digits if (mark := _decimal_mark(text))}
        self._has_commas_between = delimiter == ","
        currencies = {sign for cell in distinct for sign in re.findall(_CURRENCY, cell)}
        if len(currencies) > 1:
            raise InputError(f"the losses are in different currencies: {' '.join(sorted(currencies))}")

    def read(self, cell: str) -> Fraction:
        factor, text = _unwrapped(cell)
        if re.fullmatch(_DATE, text) and not re.fullmatch(_GROUPED.format(r"\."), text):
            raise InputError(
                f"'{shorten(cell)}' is a date, not a number; a spreadsheet turns a fraction such as 1/2 into a "
                "date unless the cell is formatted as text"
            )
        if not looks_like_number(cell):
            raise InputError(f"'{shorten(cell)}' is not a number; write it like 2, 0.25 or 1/3")
        if mixed := re.fullmatch(r"(\d+) (\d+/\d+)", text):
            return factor * (rational(mixed[1]) + rational(mixed[2]))
        return factor * rational("/".join(self._plain(part.strip(), cell) for part in text.split("/")))

    def _plain(self, text: str, cell: str) -> str:
        mark = _decimal_mark(text)
        if re.fullmatch(_TWO_READINGS, text):
            marks = self._marks or ({"."} if self._has_commas_between and "." in text else set())
            if len(marks) != 1:
                whole, part = re.split("[.,]", text)
                raise InputError(
                    f"'{shorten(cell)}' could be {whole}{part} or {whole} + {part}/1000; write {whole}{part} "
                    f"without the separator, or the decimal as {text}0"
                )
            (mark,) = marks
        whole, _, part = text.partition(mark) if mark else (text, "", "")
        if re.fullmatch(_GROUPED.format("[ .,'’]"), whole):
            whole = re.sub(r"\D", "", whole)
        if re.search("[ .,'’]", whole + part):
            raise InputError(f"'{shorten(cell)}' is not a number; write it like 2, 0.25 or 1/3")
        return f"{whole}.{part}" if part else whole


def _unwrapped(cell: str) -> tuple[Fraction, str]:
    """The factor that a sign, brackets or a percent sign stand for, and the digits that are left."""
    # A spreadsheet is told to leave a fraction alone by '1/2 or ="1/2".
    text = re.sub(r"""^(?:'|=)"?|"$""", "", cell)
    text = re.sub("[¼-¾⅐-⅞]", lambda found: " " + unicodedata.normalize("NFKC", found[0]), text)
    text = re.sub(_CURRENCY, "", text).translate(str.maketrans("−–⁄", "--/")).strip()
    factor = Fraction(1)
    if text.endswith("%"):
        factor, text = Fraction(1, 100), text[:-1]
    if negative := re.fullmatch(r"-(.*)|\((.*)\)", text):
        return -factor, (negative[1] or negative[2] or "").strip()
    return factor, text.removeprefix("+").strip()


def _decimal_mark(text: str) -> str | None:
    """The mark that the digits themselves show to be the decimal one."""
    marks = re.findall("[.,]", text)
    if not marks or "/" in text or re.fullmatch(_TWO_READINGS, text):
        return None
    last: str = marks[-1]
    return last if marks.count(last) == 1 else {".": ",", ",": "."}[last]
