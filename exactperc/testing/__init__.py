"""For other people's tests: gradient checks, strategies, reference vectors and conformance."""
