"""A symbolic and exact-arithmetic verifier for the mathematics of the perceptron."""

from importlib import import_module

from exactperc.errors import InputError as InputError
from exactperc.errors import LimitError as LimitError
from exactperc.errors import UndecidedError as UndecidedError

__version__ = "0.1.0"

# Each name is imported on first use, so that a small job never waits for SymPy, SciPy or numba.
_HOMES = {
    "Real": "exact.real",
    "arcs": "geometry.arcs",
    "binomial_pmf": "counting.tails",
    "binomial_pmf_table": "counting.tables",
    "binomial_tail": "counting.tails",
    "binomial_tail_table": "counting.tables",
    "capacity": "geometry.capacity",
    "capacity_window": "counting.window",
    "check": "claims.checking",
    "claim": "prover.decide",
    "conform": "testing.conformance",
    "count_dichotomies": "geometry.dichotomies",
    "cover_count": "counting.cover",
    "cover_count_table": "counting.tables",
    "cover_probability": "counting.cover",
    "cover_probability_table": "counting.tables",
    "derive": "networks.derivation",
    "describe_dichotomies": "geometry.dichotomies",
    "dichotomies": "geometry.dichotomies",
    "gradient": "networks.gradient",
    "iter_dichotomies": "geometry.dichotomies",
    "max_margin": "geometry.margin",
    "read_table": "files.tables",
    "separate": "geometry.separation",
    "separate_classes": "geometry.separation",
    "train": "networks.training",
    "verify": "claims.report",
    "volume": "geometry.volume",
    "write_vectors": "testing.vectors",
}
__all__ = ["InputError", "LimitError", "UndecidedError", *_HOMES]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'exactperc' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"exactperc.{_HOMES[name]}"), name)
    return value
