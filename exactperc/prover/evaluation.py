"""The evaluator's former place."""

from exactperc.kernel.instances.evaluation import Evaluator as Evaluator
