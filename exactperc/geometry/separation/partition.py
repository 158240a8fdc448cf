"""Which rows are separated, and which are tied. The kernel's `Ties` checks every step."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from operator import truediv
from typing import NamedTuple

from flint import fmpq, fmpz, fmpz_mat

from exactperc.exact.numbers import from_fmpq, to_fmpq
from exactperc.exact.points import Points
from exactperc.geometry.feasibility import over_one_denominator, primitive
from exactperc.geometry.separation import search
from exactperc.geometry.separation.balance import Balance, balances_or_direction
from exactperc.geometry.separation.problem import SeparationProblem
from exactperc.kernel import linear
from exactperc.kernel.rejection import Rejected
from exactperc.kernel.ties import Ties


class Step(NamedTuple):
    """A balance among the `reduced` rows of `Ties`, and the numbers that those rows had."""

    balance: Balance
    numbers: Sequence[int]
    reduced: linear.Rows


class Partition(NamedTuple):
    """All the separated rows, weights that show them to be so, and the steps that tie the rest."""

    separated: list[int]
    weights: list[int]
    steps: list[Step]


class Subspace:
    """The weights that combine some directions, given for these integer columns of `signed`.

    Its own coordinates count the shortest whole steps in the true columns, so that small
    coordinates make small weights.
    """

    def __init__(self, directions: linear.Rows, columns: list[int], signed: Points) -> None:
        self._width = signed.shape[1]
        self._steps: list[dict[int, int]] = []
        self._factors: list[Fraction] = []
        for direction in directions:
            terms = zip(columns, direction, strict=True)
            true = {j: weight / to_fmpq(signed.scales[j]) for j, weight in terms if weight}
            whole = primitive(over_one_denominator(list(true.values()))[0])
            factor = whole[0] / next(iter(true.values()))
            self._steps.append(dict(zip(true, whole, strict=True)))
            self._factors.append(from_fmpq(factor))

    def problem(self, fields: linear.Rows, method: str) -> SeparationProblem:
        """The problem of separating rows that have these fields under the directions."""
        return SeparationProblem.of_rows(fields, self._factors, method)

    def weights(self, coordinates: list[int]) -> list[int]:
        weights = [0] * self._width
        for coordinate, step in zip(coordinates, self._steps, strict=True):
            for j, weight in step.items():
                weights[j] += coordinate * weight
        return primitive(weights)


def find_partition(problem: SeparationProblem) -> Partition:
    """Tie rows that balance, and ask again about what is left, until weights separate all of it."""
    signed = problem.signed()
    ties, steps = Ties(signed.integer_rows()), list[Step]()
    while ties.undecided:
        subspace, rest, rows = None, problem, signed
        if len(ties.directions) < problem.width or steps:
            subspace = Subspace(ties.directions, ties.columns, signed)
            rest = subspace.problem(ties.reduced, problem.method)
            rows = rest.points
        numbers, reduced = ties.undecided, ties.reduced
        found = _advance(rest, rows, ties)
        if not isinstance(found, Balance):
            weights = subspace.weights(found) if subspace else found
            separated = ties.separated(linear.in_row_units(weights, signed.scales)[0])
            return Partition(separated, weights, steps)
        steps.append(Step(found, numbers, reduced))
    return Partition([], [0] * problem.width, steps)


def tied_multipliers(steps: list[Step], separated: list[int]) -> dict[int, fmpq]:
    """Positive multipliers that make all the tied rows sum to zero, where they are not 1.

    Working back from the last step, each step's basis cancels what the later rows leave over. That
    may take negative multipliers, so enough of the step's own balance is added to outweigh them.
    """
    found: dict[int, fmpq] = {}
    for balance, numbers, reduced in reversed(steps):
        left_out = {*separated, *(numbers[i] for i in balance.rows)}
        later = {n: row for n, row in zip(numbers, reduced, strict=True) if n not in left_out}
        left_over, denominator = _weighted_sum(later, found, len(reduced[0]))
        own, cancelling = _solved(balance, reduced, left_over)
        cancelling = [each / denominator for each in cancelling]
        times = max((-each).floor() for each in [fmpq(0), *map(truediv, cancelling, own)]) + 1
        for i, share, extra in zip(balance.rows, own, cancelling, strict=True):
            found[numbers[i]] = times * share + extra
    return found


def _weighted_sum(
    rows: dict[int, list[int]], multipliers: dict[int, fmpq], width: int
) -> tuple[list[int | fmpz], fmpz]:
    """Over one denominator. A row that has no multiplier counts once."""
    plain = [row for n, row in rows.items() if n not in multipliers]
    others = [n for n in rows if n in multipliers]
    whole, denominator = over_one_denominator([fmpq(1), *(multipliers[n] for n in others)])
    terms = [list(map(sum, zip([0] * width, *plain, strict=True))), *(rows[n] for n in others)]
    return linear.combination(terms, list(map(int, whole))), denominator


def _solved(
    balance: Balance, rows: linear.Rows, total: list[int | fmpz]
) -> tuple[list[fmpq], list[fmpq]]:
    """The exact multipliers of a balance, and ones on its basis that cancel `total`."""
    rank = balance.rank
    basis, others = balance.rows[:rank], balance.rows[rank:]
    kept = balance.multipliers[rank:] if len(others) > 1 else [1]
    rest = linear.combination([rows[i] for i in others], kept)
    echelon, pivot, _ = fmpz_mat([*(rows[i] for i in basis), rest, total]).transpose().rref()
    own, cancelling = ([fmpq(-echelon[k, j], pivot) for k in range(rank)] for j in (rank, rank + 1))
    return own + list(map(fmpq, kept)), cancelling + [fmpq(0)] * len(others)


def _advance(problem: SeparationProblem, signed: Points, ties: Ties) -> Balance | list[int]:
    """Weights that separate the undecided rows; or else a balance, which is added to the ties."""
    for guess in balances_or_direction(signed.values) if problem.is_guessed else ():
        if isinstance(guess, Balance):
            with suppress(Rejected):
                ties.add(*guess)
                return guess
            continue
        normal = list(map(truediv, guess.weights, search.scales_of(signed)))
        if weights := search.weights_near(problem, normal, guess.fields):
            return weights
    weights, conflict = search.exact_verdict(problem)
    if conflict:
        ties.add(*conflict)
    return conflict or weights or []
