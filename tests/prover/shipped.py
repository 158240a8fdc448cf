"""The shipped proof files, loaded once, with the written proof of each theorem."""

from dataclasses import replace
from functools import cache

from exactperc.prover.library import SHIPPED, Library
from exactperc.prover.search.tactics import following
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Claimed

FILES = sorted(path.stem for path in SHIPPED.glob("*.proof"))
LIBRARY = Library()


class Recorder(Library):
    """Keeps each theorem's statement and proof, with the theory in which it was proved."""

    def __init__(self):
        super().__init__(lazy=True)
        self.written = {}

    def _add(self, item, theory, parser):
        if isinstance(item, Claimed):
            earlier = replace(theory, theorems=theory.theorems.copy())
            self.written[self._loading[-1].stem, item.name.text] = item, earlier
        super()._add(item, theory, parser)


@cache
def written():
    recorder = Recorder()
    for file in FILES:
        recorder.shipped(file)
    return recorder.written


def is_accepted(file, name, formula):
    """Whether the theorem's own written proof gets this formula past the kernel."""
    item, earlier = written()[file, name]
    try:
        earlier.prove(formula, following(item.read_proof()))
    except Stuck:
        return False
    return True
