"""A model's terms along a path: each array that moves gets one more index, the real number _t."""

from collections.abc import Collection

from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ZERO, Term, lift, subterms
from exactperc.networks.derivation.terms import Range, ranges, to_term
from exactperc.networks.model.expressions import Expression, Indices
from exactperc.prover.steps import function_of

TIME = Term("real", label="_t")
# Of the kernel's 100 levels of nesting, the quantifiers (two each) and the deepest formula may take
# this many. Past that, the names become the numbered rows of three arrays.
LEVELS = 60
_MOVING, _FIXED, _SIZES = (Term("array", label=name) for name in ("_moving", "_fixed", "_sizes"))


class Path:
    """`rows` says what stands for each name, if there are too many names for a quantifier each."""

    def __init__(self, formulas: list[Term], moving: Collection[str]) -> None:
        axes: dict[Term, int] = {}
        for formula in formulas:
            entries = {p.args[0]: len(p.args) - 1 for p in subterms(formula) if p.head == "entry"}
            axes |= dict.fromkeys(formula.free, 0) | entries
        stacked = 2 * len(axes) + max(formula.depth for formula in formulas) > LEVELS
        self.rows: dict[str, str] = {}
        self._values: dict[Term, Term] = {}
        for row, name in enumerate(sorted(axes, key=lambda name: name.label), 1):
            moves = name.label in moving
            if stacked:
                stack = _SIZES if name.head == "integer" else _MOVING if moves else _FIXED
                start = [stack, lift(row)]
                self.rows[name.label] = f"{stack.label}[{row}]"
            elif moves:
                start = [Term("array", label=name.label)]
            else:
                continue
            indices = [Term("integer", label=f"_i{n}") for n in range(axes[name])]
            value = Term("entry", *start, *indices, *[TIME] * moves)
            if name.head == "integer":
                value = Term("floor", value)
            self._values[name] = function_of(*indices, value) if indices else value

    def along(self, term: Term) -> Term:
        return substitute(term, {v: self._values[v] for v in term.free if v in self._values})

    def at_start(self, term: Term) -> Term:
        return substitute(self.along(term), {TIME: ZERO})

    def value(self, part: Expression) -> Term:
        return self.at_start(to_term(part))

    def slope(self, term: Term) -> Term:
        """Its derivative along the path, at the start."""
        return Term("diff", Term("bind", TIME, self.along(term)), ZERO)

    def ranges(self, indices: Indices) -> list[Range]:
        return [(index, self.along(high)) for index, high in ranges(indices)]
