"""Making sure that a task sent elsewhere is run by the same code as is running here."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import exactperc
from exactperc.errors import InputError

Task = TypeVar("Task")
Answer = TypeVar("Answer")


def release() -> str:
    """The version, and a hash of the source: two checkouts can differ and share a version."""
    return f"{exactperc.__version__} ({_source_hash()})"


def run_in_release(wanted: str, function: Callable[[Task], Answer], task: Task) -> Answer:
    require_same(wanted, release())
    return function(task)


def require_same(ours: str, theirs: str) -> None:
    if theirs != ours:
        raise InputError(
            f"a worker's release of exactperc is {theirs}, and this one is {ours}: "
            "install the same on every worker"
        )


@cache
def _source_hash() -> str:
    files = Path(exactperc.__file__).parent.rglob("*.py")
    sources = sorted(file.read_text(encoding="utf-8") for file in files)
    return sha256("".join(sources).encode()).hexdigest()[:12]
