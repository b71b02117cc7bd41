"""Families at the edge of what the symbolic reading understands."""

import pytest
from sympy import Interval

import exactpoly as ep
from exactpoly.families.algebra import to_sympy
from exactpoly.families.notation import formula_text
from exactpoly.families.ranges import Range
from tests.families.variants import variant
from tests.support import from_toml

MARGIN = "u[r] - max(u[j] for j in labels if j != r) > "


def with_threshold(threshold):
    return variant(
        "crammer-singer", link=[("r in labels", MARGIN + threshold, "r"), (None, None, "abstain")], n=3
    )


def test_a_value_that_a_branch_saves_from_division_by_zero_is_not_dropped():
    file = with_threshold("(tau*tau/tau if tau != 0 else 1/2) + 0*r")
    with pytest.raises(ep.Undecided, match="at tau = 0"):
        ep.solve_parameter(file, "tau")
    assert ep.solve_parameter(file, "tau", ranges=["tau > 0"]).calibrated == Interval.open(0, 1)


def test_a_bound_may_mention_a_size_that_is_settled_by_itself():
    result = ep.prove(with_threshold("tau + 0*r"), ["n == 3", "0 < tau < 1"], constant="n/min(tau, 1 - tau)")
    assert result.status == "proved"


def test_a_loop_in_a_constant_loss_is_outside_the_class():
    file = variant("crammer-singer", abstain="kth_largest(2, [1/2 for j in labels])")
    result = ep.prove(file, ["n >= 3"], time_limit=3)
    assert result.status == "undecided" and "loop over the labels" in result.reason


def test_a_maximum_in_the_size_of_a_subset_is_outside_the_class():
    file = variant("top-k", w="max(m for m in range(1, k + 1))")
    for entry in (*file.document["target"], *file.document["link"]):
        entry["for"] = "S in subsets(labels, w)"
    result = ep.prove(file, ["1 <= k < n"], time_limit=3)
    assert result.status == "undecided" and "range of numbers" in result.reason


@pytest.mark.parametrize("scale", ["(2 if 9 <= n < 12 else 1)", "(1 + n//9)"])
def test_a_derived_formula_with_cases_or_rounding_reads_back(scale):
    text = formula_text(
        to_sympy(Range.read(variant("crammer-singer"), ["n >= 3"], None).formula(scale, "scale")[0])
    )
    template = (
        'labels = [0]\nparameters = {{ n = 3 }}\ntarget.r = ["{}"]\nsurrogate = {{ dimension = 1, loss = 0 }}'
    )
    for n in (3, 9, 20):
        assert from_toml(template.format(text), n=n).target == from_toml(template.format(scale), n=n).target
