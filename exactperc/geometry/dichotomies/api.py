"""Counting, listing and describing dichotomies.

Every function takes a `degree` of polynomial features, a `method`, an `executor` to run its tasks
on (by default a long job takes every core) and `progress(done, total)`. The method "engine" picks
the faster of "walk" and "merge", and "lp" has the kernel check its work. A count can resume from a
`checkpoint` file. Weights are integers, with the bias last.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any, Literal, TypedDict, Unpack, overload

from exactperc.counting.cover import cover_count
from exactperc.errors import InputError
from exactperc.exact.numbers import exact_text
from exactperc.exact.tasks import Progress
from exactperc.files.output import AnyPath
from exactperc.geometry.certificates import certificate
from exactperc.geometry.dichotomies.enumeration import Enumeration
from exactperc.geometry.dichotomies.regions import Signs, Weights
from exactperc.geometry.dichotomies.report import Dichotomies, as_lines


class Options(TypedDict, total=False):
    degree: int
    method: str
    checkpoint: AnyPath | None
    executor: Executor | None
    progress: Progress | None


def count_dichotomies(X: Any, *, bias: bool, **options: Unpack[Options]) -> int:
    """How many labellings of the rows of X a hyperplane separates strictly."""
    job = Enumeration(X, bias, **options)
    return 2 * sum(1 for _ in job.leaves()) if job.by_lp else job.count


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
    listing = _for_a_list(X, bias, options).listing(weights)
    return listing if weights else listing[0]


def iter_dichotomies(
    X: Any, *, bias: bool, weights: bool = False, **options: Unpack[Options]
) -> Iterator[Any]:
    """Each dichotomy as an int8 array, or a pair (signs, weights), in bounded memory.

    Each one that starts with + is followed by its opposite, and the order is the same every time.
    """
    blocks = _for_a_list(X, bias, options).stream(weights)
    return (
        item
        for signs, found in blocks
        for item in (signs if found is None else zip(signs, found, strict=True))
    )


def stream_as_text(
    X: Any, *, bias: bool, weights: bool = False, **options: Unpack[Options]
) -> Iterator[str]:
    """What `iter_dichotomies` yields, as blocks of lines such as `++-`."""
    return (as_lines(*block) for block in _for_a_list(X, bias, options).stream(weights))


def describe_dichotomies(
    X: Any,
    *,
    bias: bool,
    listed: bool = False,
    weights: bool = False,
    certified: bool = False,
    **options: Unpack[Options],
) -> Dichotomies:
    """The count beside Cover's, the characteristic polynomial and any dependent rows.

    `listed` adds the dichotomies themselves, and `weights` adds them with their weights.
    `certified` asks for a certificate, and so takes the LP route.
    """
    if certified and options.setdefault("method", "lp") != "lp":
        raise InputError("a certificate needs --method lp: no other method makes one")
    job = _for_a_list(X, bias, options) if listed or weights else Enumeration(X, bias, **options)
    points, proof, signs, found = job.points, None, None, None
    if job.by_lp:
        job.tree = []
    if listed or weights or job.by_lp:
        signs, found = job.listing(weights)
        if len(signs) != job.count:
            raise RuntimeError("exactperc has a bug: its count and its list disagree")
    if job.by_lp:
        evidence = {"count": exact_text(job.count), "tree": job.tree}
        proof = certificate(points, bias=bias, kind="dichotomies", **evidence)
    return Dichotomies(
        count=job.count,
        cover_count=cover_count(*points.shape, bias=bias),
        characteristic_polynomial=job.polynomial(),
        dependent_rows=job.dependent_rows(),
        rank=job.census.rank,
        shape=points.shape,
        bias=bool(bias),
        source=points.source,
        method=job.method,
        route="lp" if job.by_lp else job.census.route,
        degree=job.degree,
        certificate=proof,
        signs=signs if listed or weights else None,
        weights=found,
    )


def _for_a_list(X: Any, bias: bool, options: Options) -> Enumeration:
    if options.get("checkpoint") is not None:
        raise InputError("a checkpoint saves a count, and cannot be used for a list")
    if options.get("method") == "merge":
        raise InputError("the method merge only counts: a list needs engine, walk or lp")
    return Enumeration(X, bias, **options)
