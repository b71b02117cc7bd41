import random
from fractions import Fraction

import pytest

from exactpoly.geometry.float_simplex import Basis, FloatSimplex
from exactpoly.geometry.lp import Infeasible, LinearProgram, Unbounded


def combined(program, multipliers):
    factors = [
        sum(weight * program.rows[row][0].get(column, 0) for row, weight in multipliers.items())
        for column in range(program.size)
    ]
    assert all(weight > 0 for weight in multipliers.values())
    return factors, sum(weight * program.rows[row][1] for row, weight in multipliers.items())


def value(row, point):
    return row[1] + sum(factor * point[column] for column, factor in row[0].items())


def assert_proved(program, objective, result):
    factors, constant = combined(program, result.multipliers)
    if isinstance(result, Infeasible):
        assert not any(factors) and constant > 0
        return
    assert all(value(row, result.point) <= 0 for row in program.rows)
    assert factors == [-result.scale * objective.get(column, 0) for column in range(program.size)]
    assert value((objective, 0), result.point) == result.value == Fraction(constant, result.scale)


def random_program(chance, size):
    def terms():
        return {column: factor for column in range(size) if (factor := chance.randint(-3, 3))}

    box = [({column: sign}, -5) for column in range(size) for sign in (1, -1)]
    return LinearProgram(size, [*box, *((terms(), chance.randint(-4, 2)) for _ in range(5))]), terms


@pytest.mark.parametrize("proposal", ["HiGHS", "nothing", "nonsense"])
@pytest.mark.parametrize("seed", range(12))
def test_every_answer_carries_its_proof_whatever_floating_point_proposes(seed, proposal, monkeypatch):
    chance = random.Random(seed)
    if proposal != "HiGHS":

        def propose(simplex, objective):
            rows = chance.sample(range(simplex._row_count), simplex._size)
            return Basis(rows, []) if proposal == "nonsense" else None

        monkeypatch.setattr(FloatSimplex, "propose", propose)
    program, terms = random_program(chance, 3)
    costs = [terms(), terms()]
    mixtures = [(a, b) for a in range(3) for b in range(3)]
    for (a, b), result in zip(mixtures, program.minimize_each(costs, mixtures), strict=True):
        objective = {column: a * costs[0].get(column, 0) + b * costs[1].get(column, 0) for column in range(3)}
        assert_proved(program, objective, result)


@pytest.mark.parametrize("scale", [10**30, 10**400])
def test_margins_that_floats_cannot_see(scale):
    feasible = LinearProgram(1, [({0: -scale}, scale - 1), ({0: 1}, -1)])
    assert feasible.minimize({0: 1}).value == 1 - Fraction(1, scale)
    infeasible = LinearProgram(1, [({0: -scale}, scale + 1), ({0: 1}, -1)])
    assert isinstance(infeasible.minimize({0: 1}), Infeasible)
    assert LinearProgram(1, [({0: -1}, scale)]).minimize({0: 1}).value == scale


def test_unbounded_is_not_confused_with_infeasible():
    with pytest.raises(Unbounded):
        LinearProgram(2, [({0: -1}, 0)]).minimize({1: 1})
    assert isinstance(LinearProgram(2, [({0: -1}, 1), ({0: 1}, 0)]).minimize({1: 1}), Infeasible)


def test_programs_without_rows_or_variables():
    assert LinearProgram(2, []).minimize({}).value == 0
    assert LinearProgram(0, []).minimize({}).value == 0
    assert isinstance(LinearProgram(0, [({}, 1)]).minimize({}), Infeasible)


def test_strict_rows():
    touching = LinearProgram(2, [({0: 1}, -2), ({0: -1}, 2), ({1: -1}, 0)])
    assert touching.find_point([2])[1] > 0
    assert touching.way_inside((Fraction(2), Fraction(0)), [2])[1] > 0
    for proof in (touching.find_point([0]), touching.way_inside((Fraction(2), Fraction(0)), [0])):
        assert 0 in proof.multipliers and combined(touching, proof.multipliers) == ([0, 0], 0)
