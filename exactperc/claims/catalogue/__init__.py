"""Every claim, by id: the seven key ones, and then the rest of the theory."""

from exactperc.claims.catalogue import (
    cover,
    gradients,
    neuron,
    points,
    threshold,
    training,
    variance,
    volume,
)

_ALL = [
    claim
    for module in (gradients, variance, cover, threshold, neuron, volume, points, training)
    for claim in module.CLAIMS
]
CLAIMS = {claim.id: claim for claim in sorted(_ALL, key=lambda claim: not claim.key)}
