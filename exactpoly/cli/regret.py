import click

from exactpoly.analysis.regret import regret_bound
from exactpoly.analysis.run import Run
from exactpoly.cli.common import Answer, about_problem
from exactpoly.model.problem import Problem


@click.command("regret")
@about_problem
def command(problem: Problem, run: Run) -> Answer:
    """Give the least regret constant of PROBLEM's link, beside the paper's bound and its three factors."""
    found = regret_bound(problem, run=run)
    return Answer(found.to_json(), str(found))
