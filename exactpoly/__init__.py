"""Exact, certified calibration analysis of polyhedral surrogate losses.

The names here are the public API. Each is imported on first use, so that a command pays only for the
libraries that it needs.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_EXPORTS = {
    "errors": ["ExactpolyError", "InputError", "Undecided"],
    "piecewise.expression": ["Condition", "Expression"],
    "piecewise.functions": [
        "all_of",
        "any_of",
        "kth_largest",
        "lovasz",
        "maximum",
        "minimum",
        "pos",
        "sum_largest",
        "variables",
    ],
    "model.names": ["probability"],
    "model.losses": ["DiscreteLoss", "Surrogate"],
    "model.link": ["Link"],
    "model.problem": ["Problem"],
    "analysis.run": ["Run"],
    "analysis.certificate": ["Certificate", "Verdict", "check"],
    "analysis.witnesses": ["NoLink", "Witness"],
    "analysis.calibration": ["Calibration", "certify"],
    "analysis.embedded": ["Analysis", "analyze"],
    "analysis.embedding": ["Embedding", "certify_embedding"],
    "analysis.separation": ["Separation", "separation"],
    "model.cost_matrix": ["read_cost_matrix"],
    "analysis.trim": ["Trim", "trim"],
    "analysis.cells": ["CellComplex", "Optimum", "cells", "optimum"],
    "analysis.links": [
        "BestLink",
        "BuiltLink",
        "Envelope",
        "MaxEpsilon",
        "best_link",
        "build_link",
        "envelope",
        "max_epsilon",
    ],
    "analysis.regret": ["RegretBound", "regret_bound"],
    "analysis.design": ["Design", "design"],
    "families.proof": ["FamilyResult"],
    "families.prove": ["prove"],
    "families.parameter": ["ParameterSolution", "solve_parameter"],
    "families.derive": ["Derivation", "derive"],
    "catalogue": ["load", "open_problem"],
    "appendix.figures": ["Figure", "plot"],
    "appendix.findings": ["Finding"],
    "appendix.verification": ["ClaimResult", "Verification", "verify"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'exactpoly' has no attribute '{name}'")
    return getattr(import_module(f"exactpoly.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
