"""Separability, margins, dichotomies and Gardner's volume."""
