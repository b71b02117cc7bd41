"""The certificate checker: standard library only, no code shared with the engine, and no LP solver.

`docs/certificates.md` gives the format and the argument for each rule. Read the modules in this order:
reading, terms, table, problem, trees, cones, symmetry, risk, regions, witnesses, calibration; then, for
the other claims, restriction, embedding and distances.
"""

from dataclasses import dataclass

from .calibration import check_calibration, check_link_exists
from .distances import check_in_envelope, check_max_epsilon, check_separation
from .embedding import check_embedding
from .problem import Problem
from .reading import Json, Rejected, fields, integer, parse, require

FORMAT_NAME = "exactpoly-certificate"
FORMAT_VERSION = 1
# Python's default limit on the digits of an integer in text is too low for exact answers.
DIGIT_LIMIT = 200_000

# A claim is of the first kind whose key it has.
_KINDS = {
    "fisher_consistent": check_calibration,
    "calibrated": check_link_exists,
    "embeds": check_embedding,
    "in_envelope": check_in_envelope,
    "separation": check_separation,
    "max_epsilon": check_max_epsilon,
}


@dataclass(frozen=True)
class Verdict:
    """`claim` and `problem` are there only if the certificate is valid, and `reason` only if it is not."""

    valid: bool
    claim: Json = None
    problem: Problem | None = None
    reason: str | None = None


def check(certificate: Json, about: Json = None) -> Verdict:
    """Judge a certificate, as JSON text or parsed. `about` is a "problem" object that it must be about."""
    try:
        data = parse(certificate) if isinstance(certificate, str | bytes) else certificate
        form, problem_data, claim, proof = fields(data, "format", "problem", "claim", "proof")
        name, version = fields(form, "name", "version")
        require(
            name == FORMAT_NAME and integer(version) == FORMAT_VERSION, "the format or its version is unknown"
        )
        problem = Problem(problem_data)
        require(about is None or problem.is_same_as(about), "the certificate is about another problem")
        kinds = [kind for key, kind in _KINDS.items() if key in claim]
        require(kinds, "the claim is of no known kind")
        kinds[0](problem, claim, proof)
    except Rejected as error:
        return Verdict(False, reason=str(error))
    except Exception as error:  # Whatever goes wrong, the claim is not proved.
        return Verdict(
            False, reason=f"the certificate is malformed ({type(error).__name__}: {str(error)[:80]!r})"
        )
    return Verdict(True, claim, problem)
