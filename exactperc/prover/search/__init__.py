"""Choosing the facts and the proof steps that a goal needs."""
