"""The labellings of a point set that a hyperplane realises, by three routes.

api          the public functions
enumeration  takes a route, refuses what is hopeless, and puts lists in order
report       the result of describe_dichotomies
resources    a job's executor, progress and checkpoint
checkpoint   the file from which a count resumes
sign_tree    the LP route, checked by the kernel
simplex      its LP
merging/     the route for symmetric points, which only counts
census       counts by the walk, which the rest serve
regions      lists by the walk
arrangement  merges repeated points, chooses a basis, and prepares the numbers
ranges       cuts the walk into tasks
walk         the compiled inner loop
effort       estimates the size of a walk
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
