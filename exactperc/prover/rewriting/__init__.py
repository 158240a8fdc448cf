"""Brings terms to one form, under sums too, and compares sums and products over arrays."""
