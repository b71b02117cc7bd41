"""Second copies of the variables, and the polyhedral distances to them."""

from collections.abc import Sequence

from exactpoly.errors import InputError
from exactpoly.piecewise.expression import Expression, variable
from exactpoly.piecewise.functions import maximum, total
from exactpoly.piecewise.traversal import Substitution

# No name of a user's has a control character, so these can't clash with one.
_MARK = "\0"


def auxiliary_name(family: str, index: int) -> str:
    """The name of a variable that a proof introduces."""
    return f"{_MARK}{family}{_MARK}{index}"


def auxiliary_parts(name: str) -> tuple[str, int]:
    _, family, index = name.split(_MARK)
    return family, int(index)


class Copy:
    """A second point v, with variables of its own."""

    def __init__(self, names: Sequence[str], number: int = 0) -> None:
        self.originals = names
        self.names = [auxiliary_name(f"v{number}", axis) for axis in range(len(names))]
        self.renamed = Substitution(dict(zip(names, map(variable, self.names), strict=True)))

    def distance(self, norm: str) -> Expression:
        """‖u - v‖ in the norm "1" or "inf"."""
        if norm not in ("1", "inf"):
            raise InputError(f"the norm must be '1' or 'inf' here, not {norm!r}")
        gaps = [abs(variable(u) - variable(v)) for u, v in zip(self.originals, self.names, strict=True)]
        return maximum(gaps) if norm == "inf" else total(gaps)
