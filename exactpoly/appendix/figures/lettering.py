"""How text is spelled and how much room it takes, in each kind of output."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.font_manager import get_font
from matplotlib.ft2font import FT2Font

from exactpoly.appendix.figures.scene import XY, Label
from exactpoly.piecewise.latex_names import code_point

# It comes with matplotlib, and is wider than the fonts that stand in for it in TeX and in browsers.
FONT = "DejaVu Sans"
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def variable_text(name: str) -> str:
    """u[1] as u₁."""
    match = re.fullmatch(r"(\w)(?:_?([0-9]+)|\[([0-9]+)\])", name)
    return match[1] + (match[2] or match[3]).translate(_SUBSCRIPTS) if match else name


def is_in_font(character: str) -> bool:
    return bool(_font().get_char_index(ord(character)))


@dataclass(frozen=True)
class Lettering:
    """`can_show` says which characters an output has. The others are spelled as their code points."""

    can_show: Callable[[str], bool]

    def spelled(self, label: Label) -> str:
        text = variable_text(label.text) if label.is_variable else label.shown
        return "".join(character if self.can_show(character) else code_point(character) for character in text)

    def extent(self, label: Label) -> XY:
        """The width and the height, in points."""
        font, text = _font(), self.spelled(label)
        font.set_size(10, 72)
        known = [character for character in text if font.get_char_index(ord(character))]
        advance = sum(font.load_char(ord(character)).linearHoriAdvance for character in known)
        # A viewer sets the others in a font of its own, about one em wide.
        return (advance / 65536 / 10 + len(text) - len(known)) * label.size, label.size


def _font() -> FT2Font:
    return get_font(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
