"""Single points and distributions: the evidence that something fails, or that a bound is attained."""

from dataclasses import dataclass
from fractions import Fraction

from .problem import Problem, Weights, dot
from .reading import Json, Rational, fields, require, vector
from .terms import Point
from .trees import lower_bound


def surrogate_regret_at_most(problem: Problem, p: Weights, point: Point, floor: Json) -> Fraction:
    """An upper bound on R_L(u, p), from multipliers that bound the Bayes risk from below."""
    least = lower_bound(problem.table, floor, problem.domain, problem.expected_loss(p))
    return dot(p, problem.loss_vector(point)) - least


def require_optimal(problem: Problem, p: Weights, point: Point, floor: Json) -> None:
    require(surrogate_regret_at_most(problem, p, point, floor) == 0, "a point is not shown to be optimal")


def wrong_report_regret(problem: Problem, p: Weights, point: Point, report: Json) -> Rational:
    position = problem.report_at(point)
    require(position is not None and problem.reports[position] == report, "the link gives another report")
    regret = problem.regrets(p)[problem.reports.index(report)]
    require(regret > 0, "the witness's report is optimal")
    return regret


@dataclass(frozen=True)
class Witness:
    """Beside p, and beside u, the link's report has this regret, and u has at most that."""

    target_regret: Rational
    surrogate_regret: Fraction
    moves_point: bool
    moves_distribution: bool


def read_witness(problem: Problem, data: Json) -> Witness:
    keys = ("p", "p_direction", "u", "direction", "report", "floor")
    entries, p_direction, coordinates, direction, report, floor = fields(data, *keys)
    p, point = problem.distribution(entries, p_direction), problem.point(coordinates, direction)
    return Witness(
        wrong_report_regret(problem, p, point, report),
        surrogate_regret_at_most(problem, p, point, floor),
        moves_point=any(vector(direction, len(problem.variables))),
        moves_distribution=any(vector(p_direction, len(problem.labels))),
    )


def distance(problem: Problem, norm: str, first: Json, second: Json) -> Rational:
    size = len(problem.variables)
    gaps = [abs(Fraction(a - b)) for a, b in zip(vector(first, size), vector(second, size), strict=True)]
    return max(gaps) if norm == "inf" else sum(gaps)
