"""The direct method: pycddlib for the corners, then one exact LP for each corner and wrong region.

It is given every advantage short of symmetry: rows in a good order, LPs with only the labels that have weight,
the fewest convex regions that a person would find, and no certificate to write or check.
"""

from collections.abc import Sequence
from fractions import Fraction

import cdd
import cdd.gmp

import exactpoly as ep
from exactpoly.geometry import cdd_backend
from exactpoly.geometry.descriptions import Constraints
from exactpoly.geometry.vectors import Vector, dot, fractions, unit
from exactpoly.piecewise.expression import ALWAYS, conjuncts
from exactpoly.piecewise.relaxation import Relaxation

Region = tuple[str, Sequence[ep.Condition]]


def regions(family: str, problem: ep.Problem) -> list[Region]:
    u, half = ep.variables(problem.surrogate.dimension), Fraction(1, 2)
    found = [(report, conjuncts([when])) for when, report in problem.link.rules if when != ALWAYS]
    if family == "bep":
        return [*found, *(("abstain", [abs(x) <= half]) for x in u)]
    if family == "crammer-singer":
        pairs = [(a, b) for a in u for b in u if a is not b]
        return [*found, *(("abstain", [a >= ep.maximum(u), a - b <= half]) for a, b in pairs)]
    if family == "one-vs-all":
        return [
            found[0],
            *((report, [*facts, x >= 0]) for (report, facts), x in zip(found[1:], u, strict=True)),
        ]
    return found


def minimize(problem: ep.Problem, p: Vector, facts: Sequence[ep.Condition]) -> tuple[Fraction, Vector]:
    relaxation = Relaxation(facts, [problem.surrogate.expected_loss(p)])
    columns, (cost, constant) = range(relaxation.program.size), relaxation.costs[0]
    rows = [[-b, *(-terms.get(column, 0) for column in columns)] for terms, b in relaxation.program.rows]
    objective = [constant, *(cost.get(column, 0) for column in columns)]
    program = cdd.gmp.linprog_from_array([*rows, objective], obj_type=cdd.LPObjType.MIN)
    cdd.gmp.linprog_solve(program)
    assert program.status == cdd.LPStatusType.OPTIMAL
    point = problem.surrogate.coordinates(relaxation.named(tuple(program.primal_solution)))
    return program.obj_value / relaxation.denominator, point


def hypograph(vectors: Sequence[Vector]) -> Constraints:
    size = len(vectors[0])
    rows = [*(unit(size + 2, 1 + y) for y in range(size)), *((0, *v, -1) for v in sorted(vectors, key=sum))]
    return Constraints(size + 1, tuple(map(fractions, rows)), (fractions([-1, *[1] * size, 0]),))


def corners(problem: ep.Problem) -> dict[Vector, Fraction]:
    size = len(problem.labels)
    vectors, risks = {problem.surrogate(minimize(problem, (1,) * size, [])[1])}, {}
    while True:
        vertices = [point[:-1] for point in cdd_backend.generators_of(hypograph(sorted(vectors))).points]
        known = len(vectors)
        for p in vertices:
            if p not in risks:
                risks[p], point = minimize(problem, p, [])
                if risks[p] < min(dot(p, vector) for vector in vectors):
                    vectors.add(problem.surrogate(point))
        if len(vectors) == known:
            return {p: risks[p] for p in vertices}


def regret_constant(family: str, problem: ep.Problem) -> Fraction:
    constant, parts = Fraction(0), regions(family, problem)
    for p, risk in corners(problem).items():
        regrets = dict(zip(problem.target.reports, problem.target.regrets(p), strict=True))
        for report, facts in parts:
            if regrets[report]:
                constant = max(constant, regrets[report] / (minimize(problem, p, facts)[0] - risk))
    return constant
