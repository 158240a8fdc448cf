"""The experiment behind Cover's curve and Gardner's load: how often random labels can be met."""

from exactperc.geometry.capacity.experiment import RANDOM_PATTERNS, capacity
from exactperc.geometry.capacity.result import Capacity

__all__ = ["RANDOM_PATTERNS", "Capacity", "capacity"]
