"""Benchmarks. Run them with `make benchmark`; `docs/performance.md` has the figures and the method."""
