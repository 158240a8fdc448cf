"""Looks for counterexamples. It only proposes them, so a bad choice is harmless."""
