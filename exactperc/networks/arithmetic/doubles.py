"""A program in plain doubles."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from threading import RLock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from exactperc.exact.numbers import from_fmpq
from exactperc.exact.rounding import to_double
from exactperc.networks.arithmetic.run import Array, Run, each
from exactperc.networks.model.expressions import Expression
from exactperc.networks.model.functions import FUNCTIONS

_WORTH_THREADS = 10**8  # multiplications
_LOCK = RLock()  # so that two checks at once still put the number of threads back
_thread_pools = cache(ThreadpoolController)


class Doubles(Run):
    dtype, keeps_all = float, True

    def load(self, given: Array) -> Array:
        return to_doubles(given)

    def number(self, value: Fraction) -> Any:
        return to_double(value)

    def power(self, base: Array, exponent: Fraction) -> Array:
        return base ** float(exponent)

    def function(self, part: Expression, *args: Array) -> Any:
        if not (double := FUNCTIONS[part.label].double):
            raise NotImplementedError(f"{part.label} has no rule for doubles")
        return double(*args)

    def product(self, left: Array, right: Array) -> Array:
        return np.asarray(left @ right)


@contextmanager
def suitable_threads(multiplications: int) -> Iterator[None]:
    """Keep BLAS to one thread for a small job.

    PyTorch's threads spin for a while after its work, and BLAS's would wait behind them for longer
    than the job takes.
    """
    limit = 1 if multiplications < _WORTH_THREADS else None
    with _LOCK, _thread_pools().limit(limits=limit, user_api="blas"):
        yield


def to_doubles(given: Array) -> Array:
    if given.dtype == object:
        given = each(lambda value: to_double(from_fmpq(value)), given)
    return given.astype(float, copy=False)
