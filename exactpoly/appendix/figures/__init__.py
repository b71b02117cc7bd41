"""Figures from exact geometry. Each kind makes panels, which are laid out as a scene and then written out."""

from exactpoly.appendix.figures.figure import Figure
from exactpoly.appendix.figures.kinds import plot

__all__ = ["Figure", "plot"]
