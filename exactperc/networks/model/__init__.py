"""The one description of a network: named indexed equations, and the backward pass they imply."""
