# The public names. __init__.py reads this file too.
from .auditing.report import audit as audit
from .claims.checking import check as check
from .claims.report import verify as verify
from .counting.cover import cover_count as cover_count
from .counting.cover import cover_probability as cover_probability
from .counting.tables import binomial_pmf_table as binomial_pmf_table
from .counting.tables import binomial_tail_table as binomial_tail_table
from .counting.tables import cover_count_table as cover_count_table
from .counting.tables import cover_probability_table as cover_probability_table
from .counting.tails import binomial_pmf as binomial_pmf
from .counting.tails import binomial_tail as binomial_tail
from .counting.window import capacity_window as capacity_window
from .errors import InputError as InputError
from .errors import LimitError as LimitError
from .errors import UndecidedError as UndecidedError
from .exact.real import Real as Real
from .files.tables import read_table as read_table
from .geometry.arcs import arcs as arcs
from .geometry.capacity import capacity as capacity
from .geometry.dichotomies import count_dichotomies as count_dichotomies
from .geometry.dichotomies import describe_dichotomies as describe_dichotomies
from .geometry.dichotomies import dichotomies as dichotomies
from .geometry.dichotomies import iter_dichotomies as iter_dichotomies
from .geometry.margin import max_margin as max_margin
from .geometry.separation import separate as separate
from .geometry.separation import separate_classes as separate_classes
from .geometry.volume import volume as volume
from .networks.derivation import derive as derive
from .networks.gradient import gradient as gradient
from .networks.training import train as train
from .prover.decide import claim as claim
from .testing.conformance import conform as conform
from .testing.vectors import write_vectors as write_vectors

__version__: str
