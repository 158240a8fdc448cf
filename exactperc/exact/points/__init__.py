"""Points held exactly and in bulk, and the one conversion from whatever users pass.

held        `Points`
conversion  `as_points`, through `frames` (pandas, Polars, Arrow) and `floats` (subnormal numbers)
"""

from exactperc.exact.points.conversion import TOTAL_BITS, as_points
from exactperc.exact.points.held import Encoded, Points

__all__ = ["TOTAL_BITS", "Encoded", "Points", "as_points"]
