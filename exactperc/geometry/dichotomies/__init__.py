"""The labellings of a point set that a hyperplane realises, by two independent routes.

api          the public functions
problem      takes a route, refuses what is hopeless, and puts lists in order
report       the result of describe_dichotomies
sign_tree    the LP route, checked by the kernel
simplex      its LP
engine       the default route, which the rest serve
arrangement  merges repeated points, chooses a basis, and prepares the numbers
ranges       cuts the walk into tasks
walk         the compiled inner loop
effort       estimates the size of a job
"""

from exactperc.geometry.dichotomies.api import (
    count_dichotomies,
    describe_dichotomies,
    dichotomies,
    iter_dichotomies,
)
from exactperc.geometry.dichotomies.report import Dichotomies

__all__ = [
    "Dichotomies",
    "count_dichotomies",
    "describe_dichotomies",
    "dichotomies",
    "iter_dichotomies",
]
