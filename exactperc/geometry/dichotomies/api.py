"""Counting, listing and describing dichotomies, by the engine or by LP.

Every function takes `method` ("engine" or "lp"), an `executor` to run its tasks on (by default a
long job takes every core) and `progress(done, total)`. Weights are integers, with the bias last.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any, Literal, TypedDict, Unpack, overload

from exactperc.counting.cover import cover_count
from exactperc.exact.numbers import exact_text
from exactperc.exact.tasks import Progress
from exactperc.geometry.certificates import certificate
from exactperc.geometry.dichotomies.engine import Signs, Weights
from exactperc.geometry.dichotomies.problem import Problem
from exactperc.geometry.dichotomies.report import Dichotomies


class Options(TypedDict, total=False):
    method: str
    executor: Executor | None
    progress: Progress | None


def count_dichotomies(X: Any, *, bias: bool, **options: Unpack[Options]) -> int:
    """How many labellings of the rows of X a hyperplane separates strictly."""
    problem = Problem(X, bias, **options)
    return 2 * sum(1 for _ in problem.leaves()) if problem.by_lp else problem.count


@overload
def dichotomies(
    X: Any, *, bias: bool, weights: Literal[False] = ..., **options: Unpack[Options]
) -> Signs: ...
@overload
def dichotomies(
    X: Any, *, bias: bool, weights: Literal[True], **options: Unpack[Options]
) -> tuple[Signs, list[Weights]]: ...
def dichotomies(X: Any, *, bias: bool, weights: bool = False, **options: Unpack[Options]) -> Any:
    """An int8 array of signs, one dichotomy a row, in dictionary order with + before -.

    With `weights`, a pair: that array, and weights for each of its rows.
    """
    listing = Problem(X, bias, **options).listing(weights)
    return listing if weights else listing[0]


def iter_dichotomies(
    X: Any, *, bias: bool, weights: bool = False, **options: Unpack[Options]
) -> Iterator[Any]:
    """Each dichotomy as an int8 array, or a pair (signs, weights), in bounded memory.

    Each one that starts with + is followed by its opposite, and the order is the same every time.
    """
    blocks = Problem(X, bias, **options).stream(weights)
    return (
        item
        for signs, found in blocks
        for item in (signs if found is None else zip(signs, found, strict=True))
    )


def describe_dichotomies(
    X: Any, *, bias: bool, listed: bool = False, weights: bool = False, **options: Unpack[Options]
) -> Dichotomies:
    """The count beside Cover's, the characteristic polynomial and any dependent rows.

    `listed` adds the dichotomies themselves, and `weights` adds them with their weights.
    """
    problem = Problem(X, bias, **options)
    points, proof, signs, found = problem.points, None, None, None
    if problem.by_lp:
        problem.tree = []
    if listed or weights or problem.by_lp:
        signs, found = problem.listing(weights)
        if len(signs) != problem.count:
            raise RuntimeError("exactperc has a bug: its count and its list disagree")
    if problem.by_lp:
        evidence = {"count": exact_text(problem.count), "tree": problem.tree}
        proof = certificate(points, bias=bias, kind="dichotomies", **evidence)
    return Dichotomies(
        count=problem.count,
        cover_count=cover_count(*points.shape, bias=bias),
        characteristic_polynomial=problem.polynomial(),
        dependent_rows=problem.dependent_rows(),
        rank=problem.census.rank,
        shape=points.shape,
        bias=bool(bias),
        source=points.source,
        method=problem.method,
        certificate=proof,
        signs=signs if listed or weights else None,
        weights=found,
    )
