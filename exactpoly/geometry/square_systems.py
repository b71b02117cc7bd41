"""Exact solutions of sparse square systems, such as the basis of a linear program.

FLINT's matrices are dense. In a large basis most variables are maxima that one row determines, so those are
found by substitution, and FLINT solves the small core that is left.
"""

from collections.abc import Mapping, Sequence

from flint import fmpq_mat, fmpz_mat

Rows = Sequence[Mapping[int, int]]
# Some rows, and as many columns, which they determine once those of the earlier blocks are known.
Block = tuple[list[int], list[int]]

_DENSE_SIZE = 100


def dense(rows: Rows, width: int) -> fmpz_mat:
    matrix = fmpz_mat(len(rows), width)
    for index, terms in enumerate(rows):
        for column, factor in terms.items():
            matrix[index, column] = factor
    return matrix


class SquareSystem:
    """A matrix A, by the non-zero entries of its rows. Solving raises ZeroDivisionError if it is singular."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._dense = dense(rows, len(rows)) if len(rows) <= _DENSE_SIZE else None
        if self._dense is None:
            self._columns: list[dict[int, int]] = [{} for _ in rows]
            for index, terms in enumerate(rows):
                for column, factor in terms.items():
                    self._columns[column][index] = factor
            self._blocks = _triangular_blocks(rows, self._columns)

    def solve(self, right: fmpz_mat) -> fmpq_mat:
        """The X with A X = `right`."""
        if self._dense is not None:
            return self._dense.solve(right)
        return _substitute(self._rows, self._blocks, right)

    def solve_transposed(self, right: fmpz_mat) -> fmpq_mat:
        """The X with Aᵀ X = `right`."""
        if self._dense is not None:
            return self._dense.transpose().solve(right)
        return _substitute(self._columns, [(columns, rows) for rows, columns in self._blocks[::-1]], right)


def _triangular_blocks(rows: Rows, columns: Rows) -> list[Block]:
    """Rows with one unknown go first, columns that only one row mentions go last, and the core between."""
    open_rows = {index: set(terms) for index, terms in enumerate(rows)}
    open_columns = {index: set(terms) for index, terms in enumerate(columns)}
    first = [([row], [column]) for row, column in _singletons(open_rows, open_columns)]
    last = [([row], [column]) for column, row in _singletons(open_columns, open_rows)]
    core = [(list(open_rows), list(open_columns))] if open_rows else []
    return [*first, *core, *last[::-1]]


def _singletons(lines: dict[int, set[int]], crossing: dict[int, set[int]]) -> list[tuple[int, int]]:
    """Remove each line with one entry, and the line that crosses it there, until there is none."""
    pivots, waiting = [], list(lines)
    while waiting:
        if len(lines.get(line := waiting.pop(), ())) == 1:
            (place,) = lines.pop(line)
            pivots.append((line, place))
            for other in crossing.pop(place) - {line}:
                lines[other].remove(place)
                waiting.append(other)
    return pivots


def _substitute(rows: Rows, blocks: Sequence[Block], right: fmpz_mat) -> fmpq_mat:
    sides, known = [fmpq_mat([row]) for row in right.tolist()], dict[int, fmpq_mat]()
    for numbers, columns in blocks:
        for number in numbers:
            for column in rows[number].keys() & known.keys():
                sides[number] -= rows[number][column] * known[column]
        core = fmpq_mat([[rows[number].get(column, 0) for column in columns] for number in numbers])
        solution = core.solve(fmpq_mat([sides[number].entries() for number in numbers]))
        known.update(zip(columns, (fmpq_mat([row]) for row in solution.tolist()), strict=True))
    return fmpq_mat([known[column].entries() for column in range(len(rows))])
