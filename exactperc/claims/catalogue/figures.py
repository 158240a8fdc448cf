"""The figures that claims show, with their captions."""

from types import ModuleType

from exactperc.claims.model import Figure


def _drawings() -> ModuleType:
    """Only the page draws, and matplotlib is slow to load."""
    from exactperc.claims.catalogue import drawings

    return drawings


ROUTE = Figure(
    "The route from a hidden weight to the loss. The gradient is the product of its factors.",
    lambda: _drawings().route(),
)
SIGN = Figure(
    "The hard sign is flat except where it jumps, while tanh has a slope everywhere.",
    lambda: _drawings().sign(),
)
LOSS = Figure(
    "As the field grows, the label +1 becomes more probable and its loss falls.",
    lambda: _drawings().loss(),
)
NORMALIZED_FIELDS = Figure(
    "Once it is divided by the root of N, the field has the same spread at every N.",
    lambda: _drawings().normalized_fields(),
)
TWO_LINES = Figure(
    "Two patterns cut the circle of weights into 4 arcs, one for each labelling.",
    lambda: _drawings().circle("0,50", "++"),
)
THREE_LINES = Figure(
    "A third pattern splits 2 of the 4 arcs, so 6 of the 8 labellings are separable.",
    lambda: _drawings().circle("0,50,110", "++-"),
)
FOUR_LINES = Figure(
    "Four patterns leave 8 arcs for 16 labellings: one half.",
    lambda: _drawings().circle("0,50,110,160", "++--"),
)
REPEATED_LINE = Figure(
    "Two of three patterns point the same way, which leaves 4 arcs and not 6.",
    lambda: _drawings().circle("0,0,90", "+++"),
)
REALIZABILITY = Figure(
    "The separable fraction falls through one half at a load of 2, more steeply as N grows.",
    lambda: _drawings().plots.plot_realizability(),
)
COLLAPSE = Figure(
    "When the distance from a load of 2 is scaled by the root of N, the curves nearly coincide.",
    lambda: _drawings().plots.plot_collapse(),
)
VOLUME = Figure(
    "The weights that give three patterns a margin of 1/4 form one arc of the circle.",
    lambda: _drawings().margin_volume(),
)
VANISHING_VOLUME = Figure(
    "The volume is already exponentially small at loads where nearly every trial has a solution.",
    lambda: _drawings().vanishing_volume(),
)
XOR = Figure("No line separates the two classes of XOR.", lambda: _drawings().xor())
BOUNDARY = Figure(
    "A boundary that separates two classes in the plane.", lambda: _drawings().boundary()
)
TRAINING = Figure(
    "Rosenblatt's rule moves the boundary at each mistake, until it makes none.",
    lambda: _drawings().training(),
)
SLOW_TRAINING = Figure(
    "Two patterns that nearly contradict each other take many updates.",
    lambda: _drawings().slow_training(),
)
