import random

import pytest
from flint import fmpz_mat

from exactpoly.geometry.square_systems import SquareSystem, dense

SIZE = 130


def sparse_rows(chance, core):
    """A shuffled triangular matrix, but for a full block of `core` rows in the middle."""
    rows = [
        {**{chance.randint(0, row): chance.randint(1, 5) for _ in range(2)}, row: chance.choice([-3, 1, 2])}
        for row in range(SIZE)
    ]
    for row in range(60, 60 + core):
        rows[row] |= {column: chance.randint(1, 99) for column in range(60, 60 + core)}
    columns = chance.sample(range(SIZE), SIZE)
    return [{columns[column]: factor for column, factor in row.items()} for row in chance.sample(rows, SIZE)]


@pytest.mark.parametrize("core", [0, 2, 9, 40])
def test_both_solutions_meet_their_equations(core):
    chance = random.Random(core)
    rows = sparse_rows(chance, core)
    right = fmpz_mat([[chance.randint(-9, 9) for _ in range(3)] for _ in rows])
    system, matrix = SquareSystem(rows), dense(rows, SIZE)
    assert matrix * system.solve(right) == right
    assert matrix.transpose() * system.solve_transposed(right) == right


@pytest.mark.parametrize("spoil", [lambda row: {}, lambda row: {c: 2 * factor for c, factor in row.items()}])
@pytest.mark.parametrize("core", [0, 9])
def test_a_singular_matrix_has_no_solution(core, spoil):
    rows = sparse_rows(random.Random(0), core)
    rows[0] = spoil(rows[1])
    for solve in (SquareSystem(rows).solve, SquareSystem(rows).solve_transposed):
        with pytest.raises(ZeroDivisionError):
            solve(fmpz_mat(SIZE, 1, [1] * SIZE))
