"""Two moves on nested sums. Each ends in an equation, of which only the normal form matters."""

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, gap, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, Term, parts_of, relation, statement
from exactperc.networks.derivation.terms import Range, summed, within
from exactperc.prover import steps
from exactperc.prover.theory import Theory

_F = Term("array", label="_f")


class Sums:
    """Each reordering is proved once, for an arbitrary summand _f."""

    def __init__(self, theory: Theory) -> None:
        self._theorems = theory.theorems
        self._reorderings: dict[tuple[int, ...], Theorem] = {}

    def termwise(self, over: list[Range], equation: Theorem) -> Theorem:
        """Sum an equation, which may assume the bounds on the indices."""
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

    def _reordering(self, order: tuple[int, ...]) -> Theorem:
        over = [
            (Term("integer", label=f"_i{n}"), Term("integer", label=f"_N{n}"))
            for n in range(len(order))
        ]
        body, wanted = Term("entry", _F, *(index for index, _ in over)), [over[n] for n in order]
        swaps, now = [], list(over)
        for goal, item in enumerate(wanted):
            for at in range(now.index(item), goal, -1):
                (j, M), (i, N) = now[at - 1 : at + 1]
                W = steps.function_of(j, i, summed(body, now[at + 1 :]))
                swap = at_values(self._theorems["sums_exchange"], W=W, M=M, N=N)
                swaps.append(self.termwise(now[: at - 1], swap))
                now[at - 1 : at + 1] = now[at], now[at - 1]
        claim = relation(summed(body, over), "==", summed(body, wanted))
        theorem = rules.restate(chained(swaps), claim)
        general = statement([_F, *(high for _, high in over)], [], claim)
        return steps.introduce(general, [], lambda *_: theorem)


def at_values(theorem: Theorem, **values: Term) -> Theorem:
    return steps.instance(theorem, [values[v.label] for v in parts_of(theorem.formula)[0]])


def chained(equations: list[Theorem]) -> Theorem:
    """The sum of these equations."""
    whole = total(gap(equation.formula) for equation in equations)
    return rules.combine(steps.about(whole, "=="), [(UNIT, equation) for equation in equations])
