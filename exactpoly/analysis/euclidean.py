"""A link's separation in the 2-norm, exact as its square."""

from fractions import Fraction
from operator import sub
from typing import NamedTuple

from exactpoly.analysis.optimal_sets import Corners
from exactpoly.analysis.regions import cover_link, rule_regions
from exactpoly.analysis.run import Run
from exactpoly.analysis.witnesses import Witness
from exactpoly.geometry.distances import nearest_points, squared_distance
from exactpoly.geometry.polyhedron import Polyhedron
from exactpoly.geometry.vectors import Vector, fractions, primitive
from exactpoly.model.problem import Problem
from exactpoly.piecewise.parts import affine_row, polyhedral_parts


class Closest(NamedTuple):
    squared: Fraction
    witness: Witness
    optimum: Vector


def closest_wrong_point(problem: Problem, run: Run | None) -> Closest | None:
    """Compare the closure of each convex part of the link with the optimal sets for which it is wrong."""
    corners = Corners(problem, "a separation in the 2-norm", run)
    surrogate, target, run = problem.surrogate, problem.require_target("a link"), corners.run
    # This refuses a link that leaves a point uncovered.
    cover_link(problem, corners.risk.group, run)
    closest = None
    for done, (report, facts) in enumerate(rule_regions(problem)):
        if report is None or not (hazards := corners.hazards[target.position(report)]):
            continue
        for part in polyhedral_parts([*surrogate.domain, *facts], run.heartbeat):
            rows = [affine_row(row, surrogate.variables) for row in part]
            closure = Polyhedron.from_constraints(surrogate.dimension, rows)
            for corner in hazards:
                run.announce("measuring the link's rules in the 2-norm", done)
                point, optimum = nearest_points(closure, corners.optimal_sets[corner])
                squared = squared_distance(point, optimum)
                if closest is None or squared < closest.squared:
                    inner = point if all(map(surrogate.at(point).holds, part)) else closure.interior_point()
                    direction = fractions(primitive(list(map(sub, inner, point))))
                    witness = Witness(corners.distributions[corner], point, direction, report)
                    closest = Closest(squared, witness, optimum)
                if not squared:
                    return closest
    return closest
