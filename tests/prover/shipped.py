"""The shipped proof files, loaded once, and false variants of their theorems."""

from functools import cache

from exactperc.kernel.logic.terms import parts_of
from exactperc.prover.library import SHIPPED, Library
from exactperc.prover.search.marks import Theorems
from exactperc.prover.search.tactics import following
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Claimed, Definition
from exactperc.prover.syntax.proof_files import ProofFileParser
from exactperc.prover.theory import Theory

FILES = sorted(path.stem for path in SHIPPED.glob("*.proof"))
LIBRARY = Library()


@cache
def written_proofs(file):
    theory = LIBRARY.shipped(file)

    def signature(name):
        return parts_of(theory.theorems[name].formula)[0] if name in theory.theorems.named else None

    parser = ProofFileParser((SHIPPED / f"{file}.proof").read_text(), file, signature)
    parser.scope.definitions = {
        n: d for n, d in theory.definitions.items() if f"{n}_zero" not in theory.own
    }
    found = {}
    for item in parser.items():
        if isinstance(item, Claimed):
            found[item.name.text] = item
        elif isinstance(item, Definition):
            parser.scope.definitions[item.name.text] = item.term
    return found


def is_accepted(file, name, formula):
    """Whether the theorem's own written proof gets this formula past the kernel."""
    theory = LIBRARY.shipped(file)
    later = theory.own[theory.own.index(name) :]
    unknown = [theory.theorems[n] for n in later]
    earlier = Theory(Theorems({n: t for n, t in theory.theorems.named.items() if n not in later}))
    earlier.theorems.mark(m for m in theory.theorems.marks if set(m.theorems).isdisjoint(unknown))
    try:
        earlier.prove(formula, following(written_proofs(file)[name].proof))
    except Stuck:
        return False
    return True
