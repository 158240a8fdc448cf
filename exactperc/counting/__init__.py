"""Cover's count, binomial tails and the capacity window."""
