"""Inner loops written once: interpreted for small jobs, compiled by numba for large ones."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")


class compiled(Generic[P, R]):
    """Decorator. `f(...)` is plain Python, `f.native(...)` is machine code that frees the GIL.

    numba is imported on the first use of `native`. Decorated functions may call each other, but
    only within one file: numba renews its cache when the caller's file changes, and no other.
    Machine code cannot be interrupted, so each call should return within a fraction of a second.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self.interpreted = function
        update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.interpreted(*args, **kwargs)

    @cached_property
    def native(self) -> Callable[P, R]:
        from numba import njit

        # No fastmath: error bounds rely on IEEE arithmetic, in the order written.
        options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
        try:
            dispatcher = njit(cache=True, **options)(self.interpreted)
        except RuntimeError:  # Neither the install nor the user's cache folder can be written.
            dispatcher = njit(**options)(self.interpreted)
        return cast(Callable[P, R], dispatcher)

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this object when another compiled function calls it."""
        return cast(Any, self.native)._numba_type_
