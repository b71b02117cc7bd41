"""Symbolic parameters: closed forms, and proofs that hold for every size."""
