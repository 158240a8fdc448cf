"""numba's compiler, made to survive a damaged cache and to stop cleanly on Ctrl-C."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import caching, event

from exactperc.exact.interrupts import deferred_interrupt


def dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """As `numba.njit(cache=True)`, which compiles on the first call."""
    native: Any = numba.njit(**options)(function)
    if native is function:  # NUMBA_DISABLE_JIT is set.
        return function
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder can be written.
        native._cache = _Cache(function)
    compile_now = native.compile

    def compile_between_interrupts(signature: Any) -> Any:
        # LLVM calls back into Python, where a KeyboardInterrupt is lost and leaves half a library.
        with (
            deferred_interrupt() as deliver,
            event.install_listener("numba:run_pass", _BeforeEachPass(deliver)),
        ):
            return compile_now(signature)

    native.compile = compile_between_interrupts
    return native


_FunctionCache: Any = caching.FunctionCache  # It has no annotations.


class _Cache(_FunctionCache):  # type: ignore[misc]
    """The cache only saves time, so none of its failures may end a job."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


class _BeforeEachPass(event.Listener):
    def __init__(self, action: Callable[[], None]) -> None:
        self.action = action

    def on_start(self, event: Any) -> None:
        self.action()

    def on_end(self, event: Any) -> None:
        pass
