"""Exact linear algebra, by FLINT."""

from collections.abc import Sequence

from flint import fmpz_mat

from exactpoly.geometry.vectors import IntVector, Rational, primitive


def null_space(rows: Sequence[Sequence[Rational]], width: int) -> list[IntVector]:
    """A basis of the vectors of length `width` that are orthogonal to every row."""
    basis, nullity = _matrix(rows, width).nullspace()
    return [primitive([int(entry) for entry in vector]) for vector in basis.transpose().tolist()[:nullity]]


def rank(rows: Sequence[Sequence[Rational]]) -> int:
    return int(_matrix(rows, len(rows[0])).rank()) if rows else 0


def _matrix(rows: Sequence[Sequence[Rational]], width: int) -> fmpz_mat:
    return fmpz_mat(len(rows), width, [entry for row in rows for entry in primitive(row)])
