"""Exact numbers: reading them, holding them in bulk, and rounding them correctly."""
