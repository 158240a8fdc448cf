"""Chooses the arithmetic and the precision for each of a network's values."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from exactperc.exact.precision import working_precision
from exactperc.exact.real import Real
from exactperc.exact.rounding import Enclosure, bits_for, to_ball
from exactperc.networks.backpropagation import Backpropagation, Balls, Place
from exactperc.networks.network import Network
from exactperc.networks.polynomials import TERMS, Intractable, Polynomials, Ring

TOP_BITS = 2**16
TOP_WORK = 2**34  # bits times multiplications: a large job has a lower top precision

Quantity = Callable[[Backpropagation], Any]


class Evaluation:
    """Balls decide nearly everything. What two runs of them leave open goes to polynomials.

    With `before`, this is the network after one step from that one.
    """

    def __init__(self, network: Network, digits: int, before: "Evaluation | None" = None) -> None:
        self.network, self.digits, self._before = network, digits, before
        self._wanted = max(bits_for(digits), bits_for(20))
        self._top = max(min(TOP_BITS, TOP_WORK // network.multiplications), 4 * self._wanted)
        self._runs: dict[int, Balls] = {}
        self._tractable = True
        # A radius grows as the sum of the |weights|, and a value as their root sum of squares.
        growth = sum(len(layer.weights).bit_length() // 2 + 1 for layer in network.layers)
        self._bits = self._wanted + 32 + growth
        # The loss is never zero, so its accuracy shows what the network really costs.
        while self._read(_loss_accuracy, self._bits) < self._wanted + 16 and self._bits < self._top:
            self._bits *= 2

    def first(self, question: Callable[[Balls], Any]) -> Any:
        """Something from the first run of balls."""
        return self._read(question, self._bits)

    def real(self, quantity: Quantity) -> Real:
        return Real(partial(self._enclose, quantity), self.digits, top=self._top)

    def narrowest(self, quantity: Quantity) -> str:
        """The enclosure at the top precision, as text."""
        with working_precision(self._top):
            return str(to_ball(self._enclose(quantity, self._top)).str(self.digits + 5, more=True))

    def _enclose(self, quantity: Quantity, wanted: int) -> Enclosure:
        # Precisions come in a few steps, so that all the entries share each run.
        level = ((wanted - 1) // self._wanted).bit_length()
        bits = 2 * self._bits + (self._wanted << level) if level else self._bits
        enclosure: Enclosure | None = None
        if level > 1:
            with working_precision(bits):
                enclosure = self._exactly(lambda run: run.ring.enclose(quantity(run)))
        return self._read(quantity, bits) if enclosure is None else enclosure

    def _read(self, question: Callable[[Balls], Any], bits: int) -> Any:
        with working_precision(bits):
            if bits not in self._runs:
                if self._before:
                    weights = self._before._read(lambda run: run.new_weights, bits)
                else:
                    weights = [layer.weights for layer in self.network.layers]
                self._runs[bits] = Balls(self.network, weights, self._exact_sign)
            return question(self._runs[bits])

    def _exact_sign(self, place: Place) -> int | None:
        depth, row, unit = place
        sign: int | None = self._exactly(lambda run: run.ring.sign(run.fields(depth)[row][unit]))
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
        if self._before:
            return Polynomials(self.network, self._before._polynomials.new_weights, self._ring)
        weights = [layer.weights for layer in self.network.layers]
        return Polynomials(self.network, weights, self._ring)


def _loss_accuracy(run: Balls) -> int:
    return int(run.loss.rel_accuracy_bits())
