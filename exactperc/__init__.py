"""A symbolic and exact-arithmetic verifier for the mathematics of the perceptron."""

import lazy_loader

__version__ = "0.2.0"

# Each name is imported on first use, so that a small job never waits for SymPy, SciPy or numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
