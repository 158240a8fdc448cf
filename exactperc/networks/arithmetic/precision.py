"""Chooses the arithmetic and the precision for each of a network's values."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from exactperc.exact.precision import working_precision
from exactperc.exact.real import Real
from exactperc.exact.rounding import Enclosure, bits_for, to_ball
from exactperc.networks.arithmetic.balls import Balls
from exactperc.networks.arithmetic.invariance import is_invariant
from exactperc.networks.arithmetic.polynomials import TERMS, Intractable, Polynomials, Ring
from exactperc.networks.arithmetic.run import Array, Place, Run, each
from exactperc.networks.model.backward import GRADIENT, program
from exactperc.networks.model.expressions import Expression
from exactperc.networks.network import Network

TOP_BITS = 2**16
TOP_WORK = 2**34  # bits times multiplications: a large job has a lower top precision


class Quantity(NamedTuple):
    """An array of the forward or the backward pass. With `stepped`, a parameter after the step."""

    name: str
    stepped: bool = False


class Evaluation:
    """Balls decide nearly everything. What two runs of them leave open goes to polynomials.

    With `before`, this is the network after one step from that one.
    """

    def __init__(self, network: Network, digits: int, before: "Evaluation | None" = None) -> None:
        self.network, self.digits, self._before = network, digits, before
        self._program = program(network.model, "stable")
        self._wanted = max(bits_for(digits), bits_for(20))
        self._top = max(min(TOP_BITS, TOP_WORK // network.multiplications), 4 * self._wanted)
        self._runs: dict[int, Balls] = {}
        self._ignored: dict[str, Array] = {}
        self._tractable = True
        # A radius grows as the sum of the |weights|, and a value as their root sum of squares.
        matrices = (p.shape for p in network.parameters if len(p.shape) > 1)
        self._bits = self._wanted + 32 + sum(rows.bit_length() // 2 + 1 for rows, *_ in matrices)
        # The accuracy of the loss shows what the network really costs.
        while self.first(self._accuracy) < self._wanted + 16 and self._bits < self._top:
            self._bits *= 2

    def first(self, question: Callable[[Balls], Any]) -> Any:
        """Something from the first run of balls."""
        return self._read(question, self._bits)

    def whole(self, quantity: Quantity, run: Run) -> Array:
        if not quantity.stepped:
            return run.array(quantity.name)
        old, slopes = run.array(quantity.name), run.array(GRADIENT + quantity.name)
        return np.asarray(old - slopes * np.array(self._step(run), object), object)

    def real(self, quantity: Quantity, place: Place = ()) -> Real:
        return Real(partial(self._enclose, quantity, place), self.digits, top=self._top)

    def narrowest(self, quantity: Quantity, place: Place = ()) -> str:
        """The enclosure at the top precision, as text."""
        with working_precision(self._top):
            ball = to_ball(self._enclose(quantity, place, self._top))
            return str(ball.str(self.digits + 5, more=True))

    def _step(self, run: Run) -> Any:
        return run.number(self.network.step or Fraction())

    def _single(self, quantity: Quantity, place: Place, run: Run) -> Any:
        if not quantity.stepped:
            return run.entry(quantity.name, place)
        old = run.array(quantity.name)[place]
        return old - run.entry(GRADIENT + quantity.name, place) * self._step(run)

    def _enclose(self, quantity: Quantity, place: Place, wanted: int) -> Enclosure:
        # Precisions come in a few steps, so that all the entries share each run.
        level = ((wanted - 1) // self._wanted).bit_length()
        bits = 2 * self._bits + (self._wanted << level) if level else self._bits
        single = partial(self._single, quantity, place)
        enclosure: Enclosure | None = self._unmoved(quantity, place) if level else None
        if enclosure is None and level > 1:
            with working_precision(bits):
                enclosure = self._exactly(lambda run: run.ring.enclose(single(run)))
        return self._read(single, bits) if enclosure is None else enclosure

    def _unmoved(self, quantity: Quantity, place: Place) -> Fraction | None:
        """The slope 0, or the old value after a step, for an entry that the loss ignores."""
        name, model = quantity.name.removeprefix(GRADIENT), self.network.model
        if name not in model.given:
            return None
        if name not in self._ignored:
            suspects = self.first(lambda run: each(_is_doubtful_zero, run.array(GRADIENT + name)))
            suspects = suspects.astype(bool)
            sure = suspects.any() and is_invariant(model, self.network.sizes, name, suspects)
            self._ignored[name] = np.asarray(suspects & sure)
        if not self._ignored[name][place]:
            return None
        return self.network.exact_value(name, place) if quantity.stepped else Fraction()

    def _accuracy(self, run: Balls) -> int:
        loss = run.array(self.network.model.last.name).item()
        if _is_doubtful_zero(loss) and loss.rad() < arb(2) ** -self._wanted:
            return self._top  # It may be exactly zero, which no precision would show.
        return int(loss.rel_accuracy_bits())

    def _read(self, question: Callable[[Balls], Any], bits: int) -> Any:
        with working_precision(bits):
            if bits not in self._runs:
                given = self.network.values
                if self._before:
                    given = self._before._read(self._before._after_step, bits)
                self._runs[bits] = Balls(self._program, given, self.network.sizes, self._exact_sign)
            return question(self._runs[bits])

    def _after_step(self, run: Run) -> Mapping[str, Array]:
        names = self.network.model.named("parameter")
        return {**run.given, **{n: self.whole(Quantity(n, stepped=True), run) for n in names}}

    def _exact_sign(self, argument: Expression, place: Place) -> int | None:
        sign: int | None = self._exactly(lambda run: run.ring.sign(run.value(argument)[place]))
        return sign

    def _exactly(self, question: Callable[[Polynomials], Any]) -> Any:
        """The polynomials' answer, or None once they have proved too much."""
        if self._tractable:
            self._ring.budget = TERMS
            try:
                return question(self._polynomials)
            except Intractable:
                self._tractable = False
        return None

    @cached_property
    def _ring(self) -> Ring:
        return self._before._ring if self._before else Ring(self._bits, self._top)

    @cached_property
    def _polynomials(self) -> Polynomials:
        before = self._before
        given = before._after_step(before._polynomials) if before else self.network.values
        return Polynomials(self._program, given, self.network.sizes, self._ring)


def _is_doubtful_zero(ball: arb) -> bool:
    return bool(ball.contains(0) and not ball.is_zero() and ball.is_finite())
