"""Hypothesis strategies whose examples carry their known answers.

Every number is exact as a double. Examples are built, never filtered, so they shrink freely.
"""

try:
    from exactperc.testing.strategies.layers import (
        Gelu,
        LayerNorm,
        Softmax,
        gelu_arguments,
        layer_norm_arguments,
        softmax_arguments,
    )
    from exactperc.testing.strategies.networks import SaturatedNetwork, saturated_networks
    from exactperc.testing.strategies.patterns import (
        InseparableSet,
        Patterns,
        SeparableSet,
        barely_separable_sets,
        degenerate_patterns,
        general_position,
        inseparable_sets,
        separable_sets,
    )
    from exactperc.testing.strategies.tails import Tail, tail_arguments
except ModuleNotFoundError as error:
    if error.name != "hypothesis":
        raise
    raise ImportError("the strategies need: pip install hypothesis") from None

__all__ = [
    "Gelu",
    "InseparableSet",
    "LayerNorm",
    "Patterns",
    "SaturatedNetwork",
    "SeparableSet",
    "Softmax",
    "Tail",
    "barely_separable_sets",
    "degenerate_patterns",
    "gelu_arguments",
    "general_position",
    "inseparable_sets",
    "layer_norm_arguments",
    "saturated_networks",
    "separable_sets",
    "softmax_arguments",
    "tail_arguments",
]
