"""Accepts a theorem only if the kernel proved exactly the statement in pins.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from exactperc.claims.theorems import Stated, stated
from exactperc.kernel.logic.printing import definitions_in, show
from exactperc.kernel.logic.rules import unfold
from exactperc.kernel.rejection import require
from exactperc.prover.library import Library


@cache
def _pins() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def pinned(library: Library, reference: str) -> Stated:
    """The theorem `file.name`. Raises Rejected if it is missing or says something else."""
    file, name = reference.split(".")
    theory, wanted = library.shipped(file), _pins()[file][name]
    require(name in theory.theorems.named, f"proofs/{file}.proof has no theorem {name}")
    theorem = theory.theorems[name]
    proved = show(theorem.formula)
    require(not theorem.assumptions, f"{reference} rests on an assumption")
    require(proved == wanted, f"{reference} proves\n  {proved}\nand the claim needs\n  {wanted}")
    for definition in definitions_in(theorem.formula):
        equations = [show(equation.formula) for equation in unfold(definition)]
        same = equations == _pins()["definitions"].get(definition.label)
        require(same, f"{reference} is about another {definition.label} than the claim is")
    return stated(theory, name)
