"""What a long job is given to work with."""

from concurrent.futures import Executor
from typing import NamedTuple

from exactperc.exact.tasks import Progress
from exactperc.geometry.dichotomies.checkpoint import Checkpoint


class Resources(NamedTuple):
    executor: Executor | None
    progress: Progress | None
    checkpoint: Checkpoint
