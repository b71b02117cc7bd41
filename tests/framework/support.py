"""Random problems that are small enough to try many."""

from functools import cache
from itertools import count

from tests.support import random_problem


@cache
def small_problem(seed):
    candidates = map(random_problem, count(100 * seed))
    return next(problem for problem in candidates if len(problem.target.reports) <= 4)
