"""Can a hyperplane separate these labels? Guessed in floats, and settled exactly.

problem     labelled points, as the signed integer rows that the kernel checks
guesses     what floating point suggests; nothing here is trusted
readable    small integer weights near a given direction
search      from a guess to an answer that the kernel has checked
result      `separate`, and what it returns
"""

from exactperc.geometry.separation.result import Separation, separate, separate_classes

__all__ = ["Separation", "separate", "separate_classes"]
