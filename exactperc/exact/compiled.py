"""Inner loops written once: interpreted for small jobs, compiled by numba for large ones."""

from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar, cast

from exactperc.exact.interrupts import deferred_interrupt

P = ParamSpec("P")
R = TypeVar("R")

# Seconds in the interpreter, for one job and for all together, that cost more than loading numba.
_ONE_JOB, _ALL_JOBS = 0.3, 3.0
# About how many times longer a loop takes in the interpreter.
SLOWDOWN = 300


@cache
def has_compiler() -> bool:
    """Load numba, which some platforms lack. Without it every loop is interpreted."""
    try:
        with deferred_interrupt():
            import exactperc.exact.dispatcher  # noqa: F401
    except ImportError:
        return False
    return True


class compiled(Generic[P, R]):
    """Decorator. `f(...)` is plain Python, `f.native(...)` is machine code that frees the GIL.

    numba is imported on the first use of `native`. Decorated functions may call each other, but
    only within one file: numba renews its cache when the caller's file changes, and no other.
    Machine code cannot be interrupted, so each call should return within a fraction of a second.
    """

    # No fastmath: error bounds rely on IEEE arithmetic, in the order written.
    options: ClassVar[dict[str, Any]] = {"nogil": True, "error_model": "numpy"}

    def __init__(self, function: Callable[P, R]) -> None:
        self.interpreted = function
        self._spent = 0.0
        update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.interpreted(*args, **kwargs)

    def suited_to(self, seconds: float) -> Callable[P, R]:
        """The better form for a job that would take about this long in the interpreter."""
        self._spent += seconds
        if seconds > _ONE_JOB or self._spent > _ALL_JOBS or "native" in vars(self):
            return self.native
        return self.interpreted

    @cached_property
    def native(self) -> Callable[P, R]:
        if not has_compiler():
            return self.interpreted
        from exactperc.exact.dispatcher import dispatcher

        return cast(Callable[P, R], dispatcher(self.interpreted, self.options))

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this object when another compiled function calls it."""
        return cast(Any, self.native)._numba_type_


class compiled_in_place(compiled[P, R]):
    """For functions that make no arrays: they pass arrays on without counting references."""

    options: ClassVar[dict[str, Any]] = {**compiled.options, "_nrt": False, "forceinline": True}


class compiled_guess(compiled_in_place[P, R]):
    """For floats that decide no answer, and so may be summed in whatever order is fastest."""

    options: ClassVar[dict[str, Any]] = {
        **compiled_in_place.options,
        "fastmath": {"reassoc", "contract", "nsz"},
    }
