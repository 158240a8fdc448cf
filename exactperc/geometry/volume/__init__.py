"""Gardner's volume: the fraction of the sphere of weights that gives every pattern its margin."""

from exactperc.geometry.volume.measure import volume
from exactperc.geometry.volume.result import Volume

__all__ = ["Volume", "volume"]
