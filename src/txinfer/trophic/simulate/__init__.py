"""Communities with planted trophic modes, for the demo, the tests and the benchmarks."""
