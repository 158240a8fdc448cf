"""One choice of numbers for a statement's variables and for the entries of its arrays."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from exactperc.kernel.instances.evaluation import Evaluator, Values
from exactperc.kernel.instances.values import NoValue, Value
from exactperc.kernel.instances.verdicts import Point, Root
from exactperc.kernel.logic.polynomials import by_order
from exactperc.kernel.logic.terms import Rational, Term

FEW_TERMS = 2_000  # in all the sums of one comparison


class Place(NamedTuple):
    """A variable, or one entry of an array."""

    variable: Term
    indices: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Trial:
    """`entries` gives every entry that `numbers` does not."""

    numbers: Mapping[Place, Rational]
    entries: Mapping[Term, Callable[[tuple[int, ...]], Rational]]
    roots: Mapping[Term, Root] = field(default_factory=dict)

    def __getitem__(self, place: Place) -> Rational:
        known = self.numbers.get(place)
        return self.entries[place.variable](place.indices or ()) if known is None else known

    def changed(self, numbers: Mapping[Place, Rational]) -> "Trial":
        return replace(self, numbers={**self.numbers, **numbers})

    def values(self, read: dict[Place, None] | None = None) -> Values:
        """For the evaluator. The entries that it asks for are noted in `read`."""

        def entry(array: Term, indices: tuple[int, ...]) -> Rational:
            if read is not None:
                read[Place(array, indices)] = None
            return self[Place(array, indices)]

        return {
            **{place.variable: x for place, x in self.numbers.items() if place.indices is None},
            **{variable: root.ball() for variable, root in self.roots.items()},
            **{array: partial(entry, array) for array in self.entries},
        }

    def truth(self, formula: Term, most_terms: int = FEW_TERMS) -> bool | None:
        """None if that cannot be told."""
        with suppress(NoValue):
            return Evaluator(most_terms).truth(formula, self.values())
        return None

    def sides(self, comparison: Term, most_terms: int = FEW_TERMS) -> tuple[Value, Value]:
        evaluator, values = Evaluator(most_terms), self.values()
        left, right = comparison.args
        return evaluator.value(left, values), evaluator.value(right, values)

    def places(self, formulas: Iterable[Term], most_terms: int = FEW_TERMS) -> list[Place]:
        """The numbers on which the formulas depend."""
        read: dict[Place, None] = {}
        for formula in formulas:
            scalars = sorted((v for v in formula.free if v.head != "array"), key=by_order)
            read |= dict.fromkeys(map(Place, scalars))
            if len(scalars) < len(formula.free):
                with suppress(NoValue):
                    Evaluator(most_terms).truth(formula, self.values(read))
        return list(read)

    def point(self, formulas: Iterable[Term], most_terms: int) -> Point:
        """As the kernel takes it, with those entries that the formulas read."""
        point: dict[Term, Any] = {
            place.variable: number
            for place, number in self.numbers.items()
            if place.indices is None and place.variable not in self.roots
        }
        point |= {**self.roots, **{array: {} for array in self.entries}}
        for place in self.places(formulas, most_terms):
            if place.indices is not None:
                point[place.variable][place.indices] = self[place]
        return point
