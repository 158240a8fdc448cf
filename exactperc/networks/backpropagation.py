"""The chain rule for a network, written once for any arithmetic, and its run on Arb's balls."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from flint import arb, arb_mat, fmpq

from exactperc.errors import LimitError
from exactperc.networks.network import Matrix, Network

FIELD_EXPONENT = 1_000
_LARGEST_FIELD = arb(10**FIELD_EXPONENT)

Place = tuple[int, int, int]


class Backpropagation(ABC):
    """One network's values, each worked out when it is first needed.

    No formula here takes the difference of two nearly equal numbers, however saturated a unit is.
    """

    def __init__(self, network: Network, weights: Sequence[Matrix], inputs: Matrix) -> None:
        self.network, self.weights = network, weights
        self._outputs = [inputs]
        self._fields: list[Matrix] = []
        self._slopes: list[Matrix] = []

    @abstractmethod
    def product(self, left: Matrix, right: Matrix) -> Matrix:
        """The dot product of each row of `left` with each row of `right`."""

    @abstractmethod
    def logistic(self, u: Any) -> tuple[Any, Any]:
        """sigmoid(u) and sigmoid(-u)."""

    @abstractmethod
    def softplus(self, u: Any) -> Any:
        """log(1 + exp(u))."""

    @abstractmethod
    def tanh(self, h: Any) -> Any: ...

    @abstractmethod
    def sign(self, h: Any, place: Place) -> Any:
        """The sign of the field at (layer, row, unit)."""

    def fields(self, depth: int) -> Matrix:
        """A layer's fields, with one row for each input."""
        while (reached := len(self._fields)) <= depth:
            if reached == len(self._outputs):
                self._activate(reached - 1)
            self._fields.append(self.product(self._inputs(reached), self.weights[reached]))
        return self._fields[depth]

    @cached_property
    def loss(self) -> Any:
        losses = [self.softplus(-gain * z) for gain, z in self._scores()]
        return self.product([losses], [[self.network.share] * len(losses)])[0][0]

    @cached_property
    def factors(self) -> list[tuple[Matrix, Matrix]]:
        """For each layer, two matrices whose `product` is the gradient of its weights."""
        share = self.network.share
        deltas = [[[self.logistic(gain * z)[1] * (-gain * share)] for gain, z in self._scores()]]
        for weights, slopes in zip(self.weights[:0:-1], self._slopes[::-1], strict=True):
            pulls = self.product(deltas[-1], _transpose(weights)[: len(slopes[0])])
            deltas.append(
                [
                    [pull * slope for pull, slope in zip(*rows, strict=True)]
                    for rows in zip(pulls, slopes, strict=True)
                ]
            )
        return [
            (_transpose(delta), _transpose(self._inputs(depth)))
            for depth, delta in enumerate(reversed(deltas))
        ]

    @cached_property
    def gradient(self) -> list[Matrix]:
        return [self.product(*pair) for pair in self.factors]

    def slope(self, depth: int, unit: int, column: int) -> Any:
        """One entry of the gradient, without the cost of the others."""
        deltas, inputs = self.factors[depth]
        return self.product([deltas[unit]], [inputs[column]])[0][0]

    def new_weight(self, depth: int, unit: int, column: int) -> Any:
        old = self.weights[depth][unit][column]
        return old - self.slope(depth, unit, column) * self.network.step

    @cached_property
    def new_weights(self) -> list[Matrix]:
        step = self.network.step
        return [
            [
                [old - slope * step for old, slope in zip(*rows, strict=True)]
                for rows in zip(*matrices, strict=True)
            ]
            for matrices in zip(self.weights, self.gradient, strict=True)
        ]

    def _inputs(self, depth: int) -> Matrix:
        rows = self._outputs[depth]
        return [[*row, 1] for row in rows] if self.network.layers[depth].has_bias else rows

    def _scores(self) -> list[tuple[int, Any]]:
        """Each row's gain and field z. Either loss is softplus(-gain * z)."""
        fields = self.fields(len(self.weights) - 1)
        return [(gain, z) for gain, (z,) in zip(self.network.gains, fields, strict=True)]

    def _activate(self, depth: int) -> None:
        activation = self.network.layers[depth].activation
        pairs = [
            [self._output_and_slope(activation, h, (depth, row, unit)) for unit, h in enumerate(hs)]
            for row, hs in enumerate(self._fields[depth])
        ]
        self._outputs.append([[output for output, _ in row] for row in pairs])
        self._slopes.append([[slope for _, slope in row] for row in pairs])

    def _output_and_slope(self, activation: str, h: Any, place: Place) -> tuple[Any, Any]:
        match activation:
            case "tanh":
                up, down = self.logistic(2 * h)
                return self.tanh(h), 4 * up * down
            case "sigmoid":
                up, down = self.logistic(h)
                return up, up * down
            case "relu":
                sign = self.sign(h, place)
                slope = 0 if sign == 0 else (sign + 1) * fmpq(1, 2)
                return h * slope, slope
            case "sign":
                return self.sign(h, place), 0
        return h, 1


class Balls(Backpropagation):
    """Encloses everything, at the working precision.

    `exact_sign(place)` settles a field whose ball holds zero, or answers None.
    """

    def __init__(
        self, network: Network, weights: Sequence[Matrix], exact_sign: Callable[[Place], int | None]
    ) -> None:
        super().__init__(network, weights, network.inputs)
        self._exact_sign = exact_sign
        self.kinks: list[Place] = []

    def product(self, left: Matrix, right: Matrix) -> Matrix:
        rows: Matrix = (arb_mat(left) * arb_mat(right).transpose()).tolist()
        return rows

    def logistic(self, u: arb) -> tuple[arb, arb]:
        return logistic(u)

    def softplus(self, u: arb) -> arb:
        return softplus(u)

    def tanh(self, h: arb) -> arb:
        return h.tanh()

    def sign(self, h: arb, place: Place) -> int | arb:
        sign = 1 if h > 0 else -1 if h < 0 else 0 if h.is_zero() else self._exact_sign(place)
        if sign == 0:
            self.kinks.append(place)
        return arb(0, 1) if sign is None else sign


def logistic(u: arb) -> tuple[arb, arb]:
    """sigmoid(u) and sigmoid(-u), each to full relative accuracy."""
    odds = _smaller_odds(u)
    large = 1 / (1 + odds)
    return (large, odds * large) if u.mid() > 0 else (odds * large, large)


def softplus(u: arb) -> arb:
    excess = _smaller_odds(u).log1p()
    return u + excess if u.mid() > 0 else excess


def _smaller_odds(u: arb) -> arb:
    if abs(u) > _LARGEST_FIELD:
        raise LimitError(f"a field of the network is past the limit of 1e{FIELD_EXPONENT}")
    return (-u if u.mid() > 0 else u).exp()


def _transpose(matrix: Matrix) -> Matrix:
    return list(map(list, zip(*matrix, strict=True)))
