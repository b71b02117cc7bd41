"""The exceptions that exactpoly raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class ExactpolyError(Exception):
    """The root of every exception in this package."""


class InputError(ExactpolyError, ValueError):
    """The input is malformed, or past a stated limit. The command line exits with 2."""


class Undecided(ExactpolyError):
    """The question was not settled, for the reason given. The command line exits with 3."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place`, a file or a key, in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def shorten(text: str, width: int = 100) -> str:
    """`text` on one line of at most `width` characters, for quoting in a message."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def suggestion(unknown: str, known: Iterable[str]) -> str:
    """The end of a message about a name that isn't among the `known` ones."""
    names = list(known)
    if close := get_close_matches(unknown.lower(), names, n=1, cutoff=0.7):
        return f"did you mean '{close[0]}'?"
    return f"expected one of: {shorten(', '.join(names), 240)}" if names else "none is defined"
