"""Rosenblatt's rule in exact arithmetic.

patterns    the signed patterns as integers over one unit
rule        the loop, and the choice between Python's integers and machine code
novikoff    the bound on updates, and the angle to a teacher
api         `train`
result      what it returns
"""

from exactperc.networks.training.api import train
from exactperc.networks.training.result import Training, Update

__all__ = ["Training", "Update", "train"]
