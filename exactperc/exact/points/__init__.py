"""Points held exactly and in bulk, and the one conversion from whatever users pass."""

from exactperc.exact.points.conversion import TOTAL_BITS, as_points
from exactperc.exact.points.held import Points

__all__ = ["TOTAL_BITS", "Points", "as_points"]
