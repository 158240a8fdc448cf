"""One step of rewriting a sum or a product whose bounds and function are already rewritten."""

from typing import TYPE_CHECKING

from exactperc.kernel.logic.polynomials import Polynomial, normal, of_atoms, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied, substitute
from exactperc.kernel.logic.terms import ONE, Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import atoms, divisible_part, quotient
from exactperc.prover.rewriting import nesting
from exactperc.prover.rewriting.signs import Inside, SignedContext
from exactperc.prover.search import sums

if TYPE_CHECKING:
    from exactperc.prover.rewriting.rewriter import Rewriter

_LONGEST_WRITTEN_OUT = 30


def over(head: str, inside: Inside, body: Term) -> Term:
    low, high = inside.bounds[0].args[0], inside.bounds[1].args[1]
    return Term(head, Term("bind", inside.index, body), low, high)


def summand_of(polynomial: Polynomial, inside: Inside) -> tuple[Term, Polynomial]:
    """The polynomial as one sum over this range, and the terms that hold no such sum."""
    bounds = over("sum", inside, ONE).args[1:]
    body, rest = [], []
    for monomial, c in polynomial.terms.items():
        # The last atom is the largest, and the likeliest to have been taken apart.
        atom = next(
            (a for a in reversed(monomial) if a.head == "sum" and a.args[1:] == bounds), None
        )
        if atom:
            others = of_atoms(*quotient(monomial, (atom,)) or ())
            body.append(others * normal(applied(atom.args[0], inside.index)) * c)
        else:
            rest.append((monomial, c))
    return total(body).as_term(), Polynomial(rest)


def alike(
    context: SignedContext, inside: Inside, equal: Theorem, head: str = "sum"
) -> Theorem | None:
    """Two sums, or products, are equal if their functions are."""
    old, new = equal.formula.args
    if head == "product":
        wanted = relation(over(head, inside, old), "==", over(head, inside, new))
        return context.plus(inside.for_each(equal)).recall(wanted)
    each = inside.for_each(steps.restated(equal, relation(old - new, "==", 0)))
    return context.plus(each).recall(relation(over(head, inside, old - new), "==", 0))


def step(rewriter: "Rewriter", atom: Term) -> Theorem | None:
    context = rewriter.context
    function, low, high = atom.args
    if empty := sums.axiom_at(f"{atom.head}_empty", atom, context):
        return empty
    if normal(high - low).constant() in range(_LONGEST_WRITTEN_OUT):
        return sums.axiom_at(f"{atom.head}_last", atom, context)
    inside = context.inside(low, high)
    body = applied(function, inside.index)
    if atom.head == "product":
        return _product(context, inside, atom, body)
    return (
        _sifted(context, inside, body)
        or sums.of_a_power(atom, context)
        or _over_a_triangle(context, inside, body)
        or nesting.reordered(context, atom)
    )


def _sifted(context: SignedContext, inside: Inside, body: Term) -> Theorem | None:
    """A delta picks one term, or none if it points outside the range."""
    k = inside.index
    for delta in atoms(normal(body)):
        if delta.head == "delta" and delta.args[0] is k and k not in delta.args[1].free:
            rest = divisible_part(normal(body), (delta,)).as_term()
            picked = substitute(rest, {k: delta.args[1]})
            if fact := context.recall(relation(over("sum", inside, delta * rest), "==", picked)):
                return fact
    return None


def _over_a_triangle(context: SignedContext, inside: Inside, body: Term) -> Theorem | None:
    """An inner sum that starts at the outer index becomes one that ends at it."""
    j, (m, n) = inside.index, over("sum", inside, body).args[1:]
    for inner in (atom for atom in atoms(normal(body)) if atom.head == "sum"):
        function, low, high = inner.args
        p = normal(low - j).as_term()
        if p.head != "number" or j in high.free or p.label < 0:
            continue
        i = inside.context.inside(low, high).index
        entry = divisible_part(normal(body), (inner,)).as_term() * applied(function, i)
        # The outer range may go on where the inner one is empty.
        last = normal(high - p).as_term()
        beyond = normal(n - last).constant()
        if beyond in range(1, _LONGEST_WRITTEN_OUT):
            return sums.axiom_at("sum_last", over("sum", inside, body), context)
        if beyond == 0:
            old = sums.sum_of(sums.sum_of(entry, i, j + p, n + p), j, m, n)
            new = sums.sum_of(sums.sum_of(entry, j, m, i - p), i, m + p, n + p)
            return context.recall(relation(old, "==", new))
    return None


def _product(context: SignedContext, inside: Inside, atom: Term, body: Term) -> Theorem | None:
    _, low, high = atom.args
    polynomial, whole = normal(body), over("product", inside, body)
    if inside.index not in body.free:
        return context.recall(relation(whole, "==", body ** Term("+", high, -low, ONE)))
    if body.head == "/":
        return context.recall(relation(whole, "==", ONE / over("product", inside, body.args[1])))
    if body.head == "exp":
        return context.recall(relation(whole, "==", Term("exp", over("sum", inside, body.args[0]))))
    if len(polynomial.terms) > 1 or atoms(polynomial) == [body]:
        return None
    first = atoms(polynomial)[0]
    rest = divisible_part(polynomial, (first,)).as_term()
    apart = over("product", inside, first) * over("product", inside, rest)
    return context.recall(relation(over("product", inside, first * rest), "==", apart))
