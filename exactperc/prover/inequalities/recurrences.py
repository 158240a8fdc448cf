"""Relates sums, products, factorials and binomials whose arguments differ by a small number."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import fresh
from exactperc.kernel.logic.terms import ZERO, Term, lift
from exactperc.prover.library import known_theory
from exactperc.prover.steps import function_of

if TYPE_CHECKING:
    from exactperc.prover.inequalities.region import Region

_LONGEST, _LARGEST_OFFSET = 30, 4


def worked_out(region: "Region", atom: Term) -> Theorem | None:
    """One step towards the value of an atom that has only a few terms."""
    if atom.head == "call" and len(atom.args) == 3 and (equation := _along_the_row(region, atom)):
        return equation
    count = normal(_count(atom)).constant()
    if count is None or count > _LONGEST:
        return None
    if atom.head == "call" and len(atom.args) > 2:
        return _as_factorials(region, atom) or _step(region, atom)
    return _step(region, atom)


def _along_the_row(region: "Region", atom: Term) -> Theorem | None:
    """A binomial, or Cover's count, is a polynomial if its second argument is a small number."""
    _, n, k = atom.args
    if k.head != "number" or k.label not in range(1, _LONGEST):
        return None
    j = fresh(Term("integer", label="k"), atom.free)
    head = Term("sum", Term("bind", j, _call("binomial", n - 1, j)), ZERO, k - 1)
    before = lift(k.label - 1)
    if atom is _call("binomial", n, k):
        later, earlier = _call("binomial", n, before + 1), _call("binomial", n, before)
        return region.law((before + 1) * later, "==", (n - before) * earlier)
    return region.law(atom, "==", lift(2) * head)


def _call(name: str, *arguments: Term) -> Term:
    return Term("call", known_theory().definitions[name], *arguments)


def equations(region: "Region", atoms: list[Term]) -> dict[Term, Theorem]:
    """Each such atom, written by the one before it if that occurs too."""
    return dict(_equations(region, [a for a in atoms if a.head in ("sum", "product", "call")]))


def _equations(region: "Region", found: list[Term]) -> Iterator[tuple[Term, Theorem]]:
    calls = [atom for atom in found if atom.head == "call"]
    for atom in found:
        equation = _as_factorials(region, atom) if len(calls) > 1 and atom in calls else None
        if not equation and any(_follows(atom, other) for other in found):
            equation = _step(region, atom)
        if equation and atom not in region.solved:
            yield atom, equation


def _count(atom: Term) -> Term:
    return atom.args[1] if atom.head == "call" else atom.args[2] - atom.args[1] + 1


def _follows(atom: Term, other: Term) -> bool:
    def fixed(term: Term) -> tuple[object, ...]:
        return (
            (term.args[0], *term.args[2:]) if term.head == "call" else (term.head, *term.args[:2])
        )

    offset = normal(_count(atom) - _count(other)).constant()
    return fixed(atom) == fixed(other) and offset in range(1, _LARGEST_OFFSET + 1)


def _step(region: "Region", atom: Term) -> Theorem | None:
    if atom.head == "call":
        definition, n, *others = atom.args
        if not all(map(rules.fits, definition.args[1].args[1:-1], [n, *others])):
            return None
        at_zero, at_next = rules.unfold(definition)
        return (
            region.apply(at_next, [n - 1, *others]) if normal(n) else region.apply(at_zero, others)
        )
    function, *bounds = atom.args
    values = [function_of(*function.args), *bounds]
    return region.axiom(f"{atom.head}_last", *values) or region.axiom(f"{atom.head}_empty", *values)


def _as_factorials(region: "Region", atom: Term) -> Theorem | None:
    factorial = partial(_call, "factorial")
    if len(atom.args) != 3:
        return None
    _, n, k = atom.args
    return region.law(atom, "==", factorial(n) / (factorial(k) * factorial(n - k)))
