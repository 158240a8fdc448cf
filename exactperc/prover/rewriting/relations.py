"""Facts that relate the sums and products of one goal to one another."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, permutations

from exactperc.kernel.logic.polynomials import UNIT, Polynomial, canonical, gap, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import ONE, Term, relation, subterms
from exactperc.prover.algebra.equations import Equations, Pivot, Reduction
from exactperc.prover.algebra.monomials import atoms, lone_coefficient
from exactperc.prover.rewriting.ranges import over, summand_of
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.search import sums

_WIDEST_GAP, _MOST_SUMS = 6, 12
Powers = Counter[Term]  # a product of atoms, in which a reciprocal counts as a negative power


def equations(context: SignedContext, known: list[Term]) -> Iterator[Theorem | None]:
    """Cut a range where another begins or ends, and move one onto another."""
    ranged = [atom for atom in known if atom.head in ("sum", "product")][:_MOST_SUMS]
    for atom, other in permutations(ranged, 2):
        if atom.head == other.head and atom.args[0] is other.args[0]:
            yield from _cuts(context, atom, other)
        elif atom.head == other.head == "sum" and atom.order > other.order:
            yield _onto(context, atom, other)


def _cuts(context: SignedContext, atom: Term, other: Term) -> Iterator[Theorem | None]:
    (_, low, high), (_, first, last) = atom.args, other.args
    if normal(high - last).constant() in range(1, _WIDEST_GAP):
        yield sums.axiom_at(f"{atom.head}_last", atom, context)
    elif first is low:
        yield cut(context, atom, last)
    elif last is high or normal(first - low).constant() in range(1, _WIDEST_GAP):
        yield cut(context, atom, first - 1)


def cut(context: SignedContext, atom: Term, place: Term) -> Theorem | None:
    """The part up to the place, and the rest."""
    function, low, high = atom.args
    parts = Term(atom.head, function, low, place), Term(atom.head, function, place + 1, high)
    return context.recall(relation(atom, "==", Term("+" if atom.head == "sum" else "*", *parts)))


def moved(context: SignedContext, atom: Term, offset: Term, *, backwards: bool) -> Theorem | None:
    """The same sum, over the index plus the offset or, backwards, the offset less the index."""
    function, low, high = atom.args
    k, p = context.inside(low, high).index, canonical(offset)
    body = applied(function, p - k if backwards else k - p)
    new = sums.sum_of(body, k, *((p - high, p - low) if backwards else (low + p, high + p)))
    return context.recall(relation(sums.sum_of(applied(function, k), k, low, high), "==", new))


def replacing(laws: dict[Term, Theorem], polynomial: Polynomial) -> Reduction:
    """Each law's gap is its atom, less what is to take the atom's place."""
    usable = (atom for atom, law in laws.items() if lone_coefficient(gap(law.formula), atom) == 1)
    return Equations([], [Pivot(laws[atom], atom, 1, UNIT) for atom in usable]).reduce(polynomial)


def _onto(context: SignedContext, atom: Term, other: Term) -> Theorem | None:
    """Shift or reverse a sum, if that gives it the other's summand."""
    k = context.inside(*atom.args[1:]).index
    for mine in _places(applied(atom.args[0], k), k):
        for theirs in _places(applied(other.args[0], k), k):
            (a, c), (b, d) = mine, theirs  # a*old + c is b*new + d
            offset = ((c - d) * b).as_term()
            body = applied(atom.args[0], offset - k if a != b else k - offset)
            if canonical(Term("bind", k, body)) is other.args[0]:
                return moved(context, atom, offset, backwards=a != b)
    return None


def _places(body: Term, k: Term) -> list[tuple[int, Polynomial]]:
    """Each argument of the form k + c or -k + c, as its sign and c."""
    found = {}
    for arg in (
        arg
        for part in subterms(body)
        if part.head in ("entry", "call", "^", "/")
        for arg in part.args
    ):
        if arg.kind == "n" and (sign := lone_coefficient(normal(arg), k)) in (1, -1):
            rest = normal(arg - k * int(sign))
            if k not in rest.as_term().free:
                found[arg] = int(sign), rest
    return list(found.values())[:_WIDEST_GAP]


def inequalities(
    context: SignedContext, known: list[Term], indices: list[Term]
) -> Iterator[Theorem | None]:
    found = [atom for atom in known if atom.head == "sum"][:_MOST_SUMS]
    for atom in known:
        if atom.head in ("sum", "product") and (sign := context.sign(atom)):
            yield sign.fact
            if atom.head == "sum" and sign.side > 0:
                yield from (context.above_term(atom, p) for p in indices)
        elif atom.head == "abs":
            yield _triangle(context, atom.args[0])
    for bounds in dict.fromkeys(atom.args[1:] for atom in found):
        yield from _cauchy_schwarz(context, [a for a in found if a.args[1:] == bounds], known)


def _triangle(context: SignedContext, total: Term) -> Theorem | None:
    bounds = next((atom.args[1:] for atom in atoms(normal(total)) if atom.head == "sum"), None)
    inside = context.inside(*bounds) if bounds else None
    if not inside:
        return None
    body, rest = summand_of(normal(total), inside)
    if rest:
        return None
    whole = Term("abs", over("sum", inside, body))
    return context.recall(relation(whole, "<=", over("sum", inside, Term("abs", body))))


def _cauchy_schwarz(
    context: SignedContext, found: list[Term], known: list[Term]
) -> Iterator[Theorem | None]:
    """For each two summands whose product is the square of a third. The summand 1 always counts."""
    inside = context.inside(*found[0].args[1:])
    summands = [Powers(), *(_powers(applied(atom.args[0], inside.index)) for atom in found)]
    # The square of abs(x) has been rewritten as x^2.
    summands += [s + s for s in summands if any(atom.head == "abs" for atom in s)]
    for one, other in combinations(summands, 2):
        halves = {atom: (one[atom] + other[atom]) / 2 for atom in {*one, *other}}
        middle = next(
            (s for s in summands if all(s[a] == halves.get(a, 0) for a in {*s, *halves})), None
        )
        if middle is None:
            continue
        odd = {atom: min(one[atom], other[atom]) for atom in halves if one[atom] % 2}
        w = _term(odd)
        f, g = (_term({a: (s[a] - odd.get(a, 0)) // 2 for a in halves}) for s in (one, other))
        mixed, first, second = (
            over("sum", inside, Term("*", w, a, b)) for a, b in ((f, g), (f, f), (g, g))
        )
        bound = context.recall(relation(mixed**2, "<=", first * second))
        yield bound
        if bound and any(atom.head == "sqrt" for atom in known):
            roots = Term("sqrt", first) * Term("sqrt", second)
            yield context.plus(bound).recall(relation(Term("abs", mixed), "<=", roots))


def _powers(product: Term) -> Powers:
    found = Powers()
    for monomial in normal(product).terms:
        for atom in monomial:
            found[atom.args[1] if atom.head == "/" else atom] += -1 if atom.head == "/" else 1
    return found


def _term(powers: dict[Term, int]) -> Term:
    parts = (
        atom**power if power >= 0 else (ONE / atom) ** -power for atom, power in powers.items()
    )
    return Term("*", ONE, ONE, *parts)
