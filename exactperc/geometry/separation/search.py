"""From guesses to a verdict. Whatever leaves this module has passed the kernel's checks."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactperc.exact.points import Points
from exactperc.geometry.feasibility import (
    balance_columns,
    nearest_point,
    over_one_denominator,
    primitive,
    zero_combination,
)
from exactperc.geometry.separation import guesses
from exactperc.geometry.separation.balance import (
    Balance,
    balance_of_few,
    balances_of_few,
    balances_or_direction,
)
from exactperc.geometry.separation.conditioning import Integers
from exactperc.geometry.separation.dense import Floats, Indices
from exactperc.geometry.separation.problem import SeparationProblem
from exactperc.geometry.separation.readable import readable_weights
from exactperc.kernel import linear
from exactperc.kernel.rejection import Rejected

# From this many rows, showing that multipliers exist is quicker than finding them.
_SURROUND_FROM, _PROBES_FROM = 12, 48
_BLOCK_ENTRIES = 2**18
_TRIAL_ROWS = 40
# Random labels stop being separable at two rows a weight; this leaves room for less random ones.
_SAMPLE_PER_WEIGHT = 5


class Verdict(NamedTuple):
    """Separating weights, with the bias last; or else a few rows that conflict."""

    weights: list[int] | None = None
    conflict: Balance | None = None


def first_verdict(problem: SeparationProblem) -> Verdict | None:
    """The verdict, unless the table is one that a plain floating-point guess gets wrong."""
    if problem.is_unbounded:
        weights = [0] * (problem.width - 1) + [int(problem.signs[0])]
        _check_weights(problem, weights, np.arange(len(problem.signs)))
        return Verdict(weights)
    if not problem.is_guessed:
        return exact_verdict(problem)
    support, normal, fields = guesses.guess_separation(problem)
    if normal is not None and fields is not None:
        verdict = Verdict(weights_near(problem, normal, fields))
    else:
        verdict = Verdict(conflict=conflict_among(problem, sorted(support)))
    return verdict if any(verdict) else None


def exact_verdict(problem: SeparationProblem, start: Sequence[int] = ()) -> Verdict:
    """By Wolfe's method in integers, which always ends, from these rows."""
    signed = problem.signed()
    rows = signed.integer_rows()
    balanced, shifts = balance_columns([row[:-1] for row in rows] if problem.bias else rows)
    point, multipliers = nearest_point(balanced, problem.groups(), start, roughly=True)
    if not any(point):
        return Verdict(conflict=_checked(rows, multipliers, range(len(rows))))
    tightest_first = [rows[i] for i in multipliers] + rows
    terms = zip(point, shifts, scales_of(signed), strict=False)
    normal = [(entry << shift) / scale for entry, shift, scale in terms]
    weights = next(readable_weights(problem, normal, tightest_first, scales_of(signed)))
    linear.check_weights(rows, linear.in_row_units(weights, signed.scales)[0])
    return Verdict(weights)


def conflict_among(problem: SeparationProblem, chosen: list[int]) -> Balance | None:
    """These few rows as a conflict, if they have one dependency, with positive multipliers."""
    if len(chosen) == problem.width + 1 > _SURROUND_FROM and (found := _surround(problem, chosen)):
        return found
    if len(chosen) < _fewest_for_probes(problem):
        return exact_conflict(problem, chosen)
    values = problem.signed(chosen).values
    guess = balance_of_few(values)
    return guess and _if_balanced(guess, values, chosen)


def spanning_sample(problem: SeparationProblem) -> Balance | None:
    """Of a long table: some rows that balance and span every direction, if a sample has them."""
    count, size = len(problem.signs), _SAMPLE_PER_WEIGHT * problem.width + _TRIAL_ROWS
    if not problem.is_guessed or count < 3 * size:
        return None
    chosen = np.random.default_rng(0).choice(count, size, replace=False).tolist()
    values = problem.signed(chosen).values
    guess = next(balances_or_direction(values), None)
    if isinstance(guess, Balance) and guess.probes and guess.rank == problem.width:
        return _if_balanced(guess, values, chosen)
    return None


def conflict_within(problem: SeparationProblem, tied: Balance) -> Balance | None:
    """A few of the rows of a balance, that conflict by themselves."""
    values = problem.signed(tied.rows).values
    for guess in balances_of_few(values, tied.multipliers) if tied.probes else ():
        if len(guess.rows) < _fewest_for_probes(problem):
            conflict = exact_conflict(problem, sorted(tied.rows[i] for i in guess.rows))
        else:
            conflict = _if_balanced(guess, values, tied.rows)
        if conflict:
            return conflict
    return exact_verdict(problem, tied.rows[: tied.rank + 1]).conflict


def exact_conflict(problem: SeparationProblem, chosen: list[int]) -> Balance | None:
    """Gordan's multipliers on these few rows, if one exact solve gives them."""
    rows = problem.signed(chosen).integer_rows()
    multipliers = zero_combination(rows) if rows else {}
    return _checked(rows, multipliers, chosen) if multipliers else None


def weights_near(
    problem: SeparationProblem, normal: list[fmpq], fields: Floats
) -> list[int] | None:
    """Small weights near `normal` that separate the rows; failing that, `normal` if it does."""
    # The tightest rows come first, from each class in turn: they refute a coarse rounding soonest.
    order = np.argsort(fields)
    positive = problem.signs[order] > 0
    ranks = np.where(positive, np.cumsum(positive), np.cumsum(~positive))
    order = order[np.argsort(ranks, kind="stable")]
    cut = _BLOCK_ENTRIES // (8 * problem.width) + 2 * problem.width + _TRIAL_ROWS
    tight = problem.signed(order[:cut])
    rows = tight.integer_rows()
    for weights in readable_weights(problem, normal, rows[:_TRIAL_ROWS], scales_of(tight)):
        with suppress(Rejected):
            linear.check_weights(rows, linear.in_row_units(weights, tight.scales)[0])
            _check_weights(problem, weights, order[cut:])
            return weights
    if len(normal) == problem.width:
        weights = primitive(over_one_denominator(normal)[0])
        with suppress(Rejected):
            _check_weights(problem, weights, order)
            return weights
    return None


def scales_of(points: Points) -> list[fmpq]:
    return [fmpq(*scale.as_integer_ratio()) for scale in points.scales]


def _surround(problem: SeparationProblem, chosen: list[int]) -> Balance | None:
    """The usual conflict, and the quickest to check: a simplex with the origin well inside it."""
    floats = problem.rounded(chosen)
    if guess := guesses.guess_probes(floats / 2.0**50):
        last, probes = guess
        order = [*range(last), *range(last + 1, len(chosen)), last]
        with suppress(Rejected):
            linear.check_surrounding(floats[order].astype(np.int64).tolist(), probes)
            return Balance([chosen[i] for i in order], [], probes)
    return None


def _fewest_for_probes(problem: SeparationProblem) -> int:
    """Probes come with a null space, which is large if the rows are few."""
    return max(_PROBES_FROM, problem.width // 2)


def _if_balanced(guess: Balance, values: Integers, numbers: list[int]) -> Balance | None:
    with suppress(Rejected):
        linear.check_balance(values[guess.rows].tolist(), guess.multipliers, guess.probes or [])
        return guess._replace(rows=[numbers[i] for i in guess.rows])
    return None


def _checked(rows: linear.Rows, multipliers: dict[int, int], numbers: Sequence[int]) -> Balance:
    linear.check_multipliers([rows[i] for i in multipliers], list(multipliers.values()))
    return Balance([numbers[i] for i in multipliers], list(multipliers.values()))


def _check_weights(problem: SeparationProblem, weights: list[int], chosen: Indices) -> None:
    """Block by block, so that a long table is never held as Python integers."""
    size = _BLOCK_ENTRIES // problem.width + 1
    for first in range(0, len(chosen), size):
        block = problem.signed(chosen[first : first + size])
        linear.check_weights(block.integer_rows(), linear.in_row_units(weights, block.scales)[0])
