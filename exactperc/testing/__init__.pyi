# The public names. __init__.py reads this file too.
from .conformance import conform as conform
from .gradients import TooLooseError as TooLooseError
from .gradients import assert_gradient as assert_gradient
from .vectors import make_vectors as make_vectors
from .vectors import write_vectors as write_vectors
