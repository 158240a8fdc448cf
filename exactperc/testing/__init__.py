"""For other people's tests: gradient checks, strategies, reference vectors and conformance."""

from exactperc.testing.gradients import assert_gradient

__all__ = ["assert_gradient"]
