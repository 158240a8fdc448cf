"""For other people's tests: gradient checks, strategies, reference vectors and conformance.

`strategies` is a module of its own, and the only one that needs Hypothesis.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exactperc.testing.conformance import conform
    from exactperc.testing.gradients import assert_gradient
    from exactperc.testing.vectors import make_vectors, write_vectors

__all__ = ["assert_gradient", "conform", "make_vectors", "write_vectors"]
_HOMES = dict(zip(__all__, ["gradients", "conformance", "vectors", "vectors"], strict=True))


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
