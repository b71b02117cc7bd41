"""Which proofs for a whole range would settle an assertion."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from exactpoly.appendix.claims import Claim
from exactpoly.appendix.keys import Assertion
from exactpoly.families.proof import FamilyResult
from exactpoly.families.prove import (
    prove,
    prove_constant,
    prove_embedding,
    prove_miscalibrated,
    prove_separation,
)

# Takes a problem file and ranges, and the keywords `settings` and `time_limit`.
Prover = Callable[..., FamilyResult]

# The relations that are enough for one to hold, and for it to fail.
_IMPLYING: dict[str, list[str]] = {"!=": [">", "<"]}
_EXCLUDING: dict[str, list[str]] = {
    "<=": [">"],
    "<": [">="],
    ">=": ["<"],
    ">": ["<="],
    "==": [">", "<"],
    "!=": ["=="],
}


def provers(claim: Claim, assertion: Assertion, *, holds: bool) -> list[Prover]:
    """Each one's success shows that the assertion holds at every value, or that it fails at every value.

    The converse is never assumed: where a prover refutes its own statement, the assertion is judged afresh.
    """
    key, value, has_link = assertion.key, assertion.value, "link" in claim.file.document
    if key == "embeds_scale" and value is not None and holds and assertion.relation in ("<=", ">=", "=="):
        return [partial(prove_embedding, scale=str(value), relation=cast(Any, assertion.relation))]
    if key in ("calibrated", "link_exists", "fisher_consistent"):
        if value == holds:
            return [prove] if has_link else [partial(prove_embedding, scale="0", relation=">=")]
        return [prove_miscalibrated] if has_link and key == "calibrated" else []
    norm = key.partition(".")[2] or claim.norm
    if not has_link or (norm == "2" and key != "regret_constant"):
        return []
    if key == "in_envelope" and claim.epsilon is not None and claim.construction == 2:
        return _of_bound(partial(prove_separation, norm=norm), ">=", claim.epsilon, holds=value == holds)
    if key == "regret_constant" and value is None:
        return [prove_miscalibrated] if holds else [partial(prove_constant, relation=">=", bound="0")]
    if key == "regret_constant":
        return _of_bound(prove_constant, assertion.relation, value, holds=holds)
    # A link that is not calibrated meets no bound on its separation, but that separation may be called 0.
    if key.startswith("separation") and value is not None and (holds or assertion.relation != "=="):
        return _of_bound(partial(prove_separation, norm=norm), assertion.relation, value, holds=holds)
    return []


def _of_bound(prover: Prover, relation: str, bound: object, *, holds: bool) -> list[Prover]:
    if holds:
        return [partial(prover, relation=r, bound=str(bound)) for r in _IMPLYING.get(relation, [relation])]
    otherwise = [
        partial(prover, relation=r, bound=str(bound), or_miscalibrated=True) for r in _EXCLUDING[relation]
    ]
    return [prove_miscalibrated, *otherwise]
