"""z3, handed the regret inequality whole."""

from fractions import Fraction
from functools import cache, reduce
from itertools import combinations

import z3

import exactpoly as ep
from exactpoly.piecewise.expression import Comparison


def proves_bound(problem: ep.Problem, constant: Fraction) -> bool:
    """Whether no p, u, v and report r have loss(link(u)) - loss(r) > constant × (L(u) - L(v)) in expectation."""

    @cache
    def atom_term(atom: object, copy: str) -> z3.ArithRef:
        if isinstance(atom, str):
            return z3.Real(copy + atom)
        arguments = [term(argument, copy) for argument in atom.arguments]
        return reduce(lambda a, b: z3.If(a >= b, a, b), map(z3.Sum, combinations(arguments, atom.count)))

    def term(expression: ep.Expression, copy: str) -> z3.ArithRef:
        products = [z3.RealVal(factor) * atom_term(atom, copy) for atom, factor in expression.terms.items()]
        return z3.Sum(z3.RealVal(expression.constant), *products)

    def holds(condition: ep.Condition) -> z3.BoolRef:
        if isinstance(condition, Comparison):
            return (
                term(condition.expression, "u") < 0
                if condition.strict
                else term(condition.expression, "u") <= 0
            )
        return (z3.And if condition.needs_all else z3.Or)([holds(part) for part in condition.parts])

    p = [z3.Real(name) for name in problem.probabilities]
    expected = {
        report: z3.Sum(
            [mass * z3.RealVal(loss) for mass, loss in zip(p, problem.target[report], strict=True)]
        )
        for report in problem.target.reports
    }
    linked = z3.RealVal(0)
    for when, report in reversed(problem.link.rules):
        linked = z3.If(holds(when), expected[report], linked)
    pairs = zip(p, problem.surrogate.losses, strict=True)
    gap = z3.Sum([mass * (term(loss, "u") - term(loss, "v")) for mass, loss in pairs])
    solver = z3.Solver()
    solver.add(z3.Sum(p) == 1, *(mass >= 0 for mass in p))
    solver.add(z3.Or([linked - other > z3.RealVal(constant) * gap for other in expected.values()]))
    return solver.check() == z3.unsat
