"""Three moves on nested sums. Each ends in an equation, of which only the normal form matters."""

from collections.abc import Callable
from functools import partial

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, gap
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, Term, parts_of, relation, statement
from exactperc.networks.derivation.terms import Range, summed, within
from exactperc.prover import steps
from exactperc.prover.theory import Theory

_F = Term("array", label="_f")


class Sums:
    """Reordering and sifting are proved once, for an arbitrary summand _f."""

    def __init__(self, theory: Theory) -> None:
        self._theorems = theory.theorems
        self._reorderings: dict[tuple[int, ...], Theorem] = {}
        self._siftings: dict[int, Theorem] = {}

    def termwise(self, over: list[Range], prove: Callable[[list[Theorem]], Theorem]) -> Theorem:
        """Sum an equation, which `prove` gives from the bounds on the indices."""
        equation = prove([rules.assume(formula) for formula in within(over)])
        for index, high in reversed(over):
            difference = gap(equation.formula).as_term()
            each = rules.combine(relation(difference, "==", 0), [(UNIT, equation)])
            for formula in reversed(within([(index, high)])):
                each = rules.discharge(formula, each)
            law = at_values(
                self._theorems["sum_of_zeros"],
                f=steps.function_of(index, difference),
                m=ONE,
                n=high,
            )
            premise = rules.restate(rules.generalize(index, each), law.formula.args[0])
            equation = rules.detach(law, premise)
        return equation

    def reordered(self, body: Term, old: list[Range], new: list[Range]) -> Theorem:
        """The sum over `old` is the sum over `new`, which holds the same ranges."""
        order = tuple(map(old.index, new))
        if order not in self._reorderings:
            self._reorderings[order] = self._reordering(order)
        indices, highs = zip(*old, strict=True)
        return steps.instance(self._reorderings[order], [steps.function_of(*indices, body), *highs])

    def sifted(self, body: Term, over: list[Range], places: list[Term]) -> Theorem:
        """The sum of the body times a delta for each index is the body at those places."""
        if len(over) not in self._siftings:
            self._siftings[len(over)] = self._sifting(len(over))
        indices, highs = zip(*over, strict=True)
        values = [steps.function_of(*indices, body), *highs, *places]
        bounds = map(rules.assume, within(list(zip(places, highs, strict=True))))
        return steps.instance(self._siftings[len(over)], values, *bounds)

    def _reordering(self, order: tuple[int, ...]) -> Theorem:
        over = _generic("_i", len(order))
        body, wanted = Term("entry", _F, *(index for index, _ in over)), [over[n] for n in order]
        swaps, now = [], list(over)
        for goal, item in enumerate(wanted):
            for at in range(now.index(item), goal, -1):
                (j, M), (i, N) = now[at - 1 : at + 1]
                W = steps.function_of(j, i, summed(body, now[at + 1 :]))
                swap = at_values(self._theorems["sums_exchange"], W=W, M=M, N=N)
                swaps.append(self.termwise(now[: at - 1], partial(_just, swap)))
                now[at - 1 : at + 1] = now[at], now[at - 1]
        claim = relation(summed(body, over), "==", summed(body, wanted))
        return _in_general([_F, *(high for _, high in over)], [], chained(claim, swaps))

    def _sifting(self, count: int) -> Theorem:
        over, at = _generic("_i", count), _generic("_p", count)
        (indices, highs), (places, _) = zip(*over, strict=True), zip(*at, strict=True)

        def picked(done: int) -> Term:
            """The summand when all but the first `done` indices have been put in their places."""
            deltas = map(partial(Term, "delta"), indices[:done], places)
            return Term("*", ONE, Term("entry", _F, *indices[:done], *places[done:]), *deltas)

        moves = []
        for last in reversed(range(count)):
            entry = Term("entry", _F, *indices[: last + 1], *places[last + 1 :])
            rest = Term("*", ONE, entry, *map(partial(Term, "delta"), indices[:last], places))
            f = steps.function_of(indices[last], rest)
            law = at_values(self._theorems["sifting"], f=f, m=ONE, n=highs[last], p=places[last])
            move = steps.instance(law, [], *map(rules.assume, within([at[last]])))
            moves.append(self.termwise(over[:last], partial(_just, move)))
        claim = relation(summed(picked(count), over), "==", picked(0))
        return _in_general([_F, *highs, *places], within(at), chained(claim, moves))


def at_values(theorem: Theorem, **values: Term) -> Theorem:
    return steps.instance(theorem, [values[v.label] for v in parts_of(theorem.formula)[0]])


def chained(goal: Term, equations: list[Theorem]) -> Theorem:
    """An equation that is the sum of these."""
    return rules.combine(goal, [(UNIT, equation) for equation in equations])


def _generic(letter: str, count: int) -> list[Range]:
    return [
        (Term("integer", label=f"{letter}{n}"), Term("integer", label=f"_N{n}"))
        for n in range(count)
    ]


def _just(theorem: Theorem, bounds: list[Theorem]) -> Theorem:
    return theorem


def _in_general(variables: list[Term], premises: list[Term], theorem: Theorem) -> Theorem:
    wanted = statement(variables, premises, theorem.formula)
    return steps.introduce(wanted, [], lambda facts, goal: theorem)
