"""For other people's tests: gradient checks, strategies, reference vectors and conformance.

`strategies` is a module of its own, and the only one that needs Hypothesis.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
