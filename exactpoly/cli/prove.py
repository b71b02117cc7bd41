from collections.abc import Sequence
from pathlib import Path

import click

from exactpoly.catalogue import open_problem
from exactpoly.cli.common import (
    Answer,
    Status,
    answering,
    output_option,
    read_settings,
    require_safe_output,
    settings_option,
    time_limit_option,
)
from exactpoly.families.prove import prove
from exactpoly.files import write_atomically

_STATUS = {"proved": Status.DONE, "refuted": Status.REFUTED, "undecided": Status.UNDECIDED}

ranges_option = click.option(
    "--for",
    "ranges",
    multiple=True,
    metavar="CONDITION",
    help='A condition on the parameters, such as "n >= 3". Repeat it for several.',
)


@click.command("prove")
@click.argument("source", metavar="PROBLEM")
@ranges_option
@click.option("--constant", metavar="EXPR", help="Also prove that this bounds the regret constant.")
@output_option("CERT", "Write the certificate of a refutation here.")
@click.option(
    "--proof",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the proof here, case by case.",
)
@click.option(
    "--smt",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the proof's SMT-LIB obligations here.",
)
@settings_option
@time_limit_option
@answering
def command(
    source: str,
    ranges: Sequence[str],
    constant: str | None,
    output: Path | None,
    proof: Path | None,
    smt: Path | None,
    assignments: Sequence[str],
    time_limit: float | None,
) -> Answer:
    """Prove or refute that the link of PROBLEM is calibrated for every value in a range.

    A parameter that sizes something is an integer, and the others are real. Those that no --for mentions keep
    their values.
    """
    for path in (output, proof):
        require_safe_output(path, source)
    settings = read_settings(assignments)
    result = prove(open_problem(source), ranges, settings=settings, constant=constant, time_limit=time_limit)
    lines = [f"{result.status.capitalize()}: {result.reason}."]
    if result.instance is not None:
        # The first line would repeat the verdict.
        lines += str(result.instance).splitlines()[1:]
    if result.certificate:
        if output:
            result.certificate.save(output)
        lines.append(
            "The independent checker accepted the certificate"
            + (f", and it is in {output}." if output else ".")
        )
    if result.status == "proved":
        if proof:
            write_atomically(proof, result.text())
        if smt:
            result.save_obligations(smt)
        lines += result.outline
        lines.append(
            f"z3 confirmed {len(result.cases)} statements, and the finite engine agreed at {len(result.checked)} "
            "values. --proof FILE writes the statements out, and --smt DIR their scripts."
        )
    return Answer(result.to_json(), "\n".join(lines), _STATUS[result.status])
