"""Statements at given numbers. A refutation rests on this code, and on FLINT's fractions and balls.

Every ball holds the true value at any precision, so the caller may choose the precision freely.
"""
