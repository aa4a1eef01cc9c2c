"""Scripts that measure webmine beside its peers. Run one as python -m benchmarks.NAME."""
