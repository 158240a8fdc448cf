"""Can a hyperplane separate these labels? Guessed in floats, and settled exactly.

problem       labelled points, as the signed integer rows that the kernel checks
dense         linear algebra in floats
guesses       what floating point suggests at first sight; nothing here is trusted
conditioning  coordinates in which floats can resolve a hard table
interior      an interior-point method, for those coordinates
balance       guesses, from those two, at rows that no weights can separate
readable      small integer weights near a given direction
search        from guesses to a verdict that the kernel has checked
partition     which rows are separated, and multipliers for all the others
analysis      all that is known about one problem, with its evidence
coefficients  which weights are infinite
wording       rows, weights and kinds, as a reader sees them
result        `separate`, and what it returns
classes       `separate_classes`: each class against the rest
joint         all classes together
"""

from exactperc.geometry.separation.classes import Separations, separate_classes
from exactperc.geometry.separation.result import Separation, separate

__all__ = ["Separation", "Separations", "separate", "separate_classes"]
