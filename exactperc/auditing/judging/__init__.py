"""Which formulas assert something, and whether a counterexample shows a slip."""
