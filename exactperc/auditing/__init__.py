"""Reads the formulas of a document, and has `claim` decide each one."""
