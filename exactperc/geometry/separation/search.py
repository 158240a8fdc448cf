"""From a guess to an answer. Whatever leaves this module has passed the kernel's checks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq

from exactperc.exact.numbers import to_fmpq
from exactperc.exact.points import Points
from exactperc.geometry.feasibility import (
    FREE,
    balance_columns,
    nearest_point,
    over_one_denominator,
    primitive,
    zero_combination,
)
from exactperc.geometry.separation import guesses
from exactperc.geometry.separation.problem import Problem
from exactperc.geometry.separation.readable import readable_weights
from exactperc.kernel import linear
from exactperc.kernel.rejection import Rejected

# From this many weights, showing that multipliers exist is quicker than finding them.
_SURROUND_FROM = 12
_BLOCK_ENTRIES = 2**18
_TRIAL_ROWS = 40


@dataclass(frozen=True)
class Verdict:
    """Separating weights, with the bias last; or else the rows that conflict.

    Rows without multipliers were shown to surround the origin.
    """

    weights: list[int] | None = None
    rows: list[int] | None = None
    multipliers: list[int] | None = None


def decide(problem: Problem) -> Verdict:
    if problem.is_unbounded:
        weights = [0] * (problem.width - 1) + [int(problem.signs[0])]
        _check_weights(problem, weights, np.arange(len(problem.signs)))
        return Verdict(weights)
    support: list[int] = []
    for robust in (False, True) if problem.is_guessed else ():
        support, normal, fields = guesses.guess_separation(problem, robust=robust)
        support.sort()
        if normal is not None and fields is not None:
            verdict = _weights_near(problem, normal, fields)
        elif problem.width >= _SURROUND_FROM and surround_origin(problem, support):
            verdict = Verdict(rows=support)
        else:
            verdict = conflict_among(problem, support)
        if verdict:
            return verdict
    if levelled := problem.levelled():
        return _carried_back(problem, decide(levelled[0]), levelled[1])
    return _decide_exactly(problem, support)


def surround_origin(problem: Problem, chosen: list[int]) -> bool:
    """Whether the kernel agrees that these rows have the origin strictly inside their simplex."""
    if len(chosen) != problem.width + 1 or not problem.width:
        return False
    points = problem.points.take(chosen)
    floats, _ = (points.with_bias() if problem.bias else points).unit_columns()
    floats *= problem.signs[chosen, None]
    if guess := guesses.guess_probes(floats):
        # The doubles are within 2^-53 of the truth, so these integers are within 1/8 + 1/2.
        rows = np.rint(floats * 2.0**50).astype(np.int64).tolist()
        rows.append(rows.pop(guess[0]))
        with suppress(Rejected):
            linear.check_surrounding(rows, guess[1])
            return True
    return False


def conflict_among(problem: Problem, chosen: list[int]) -> Verdict | None:
    """Gordan's multipliers on these few rows, if one exact solve gives them."""
    rows = problem.signed(chosen).integer_rows()
    multipliers = zero_combination(rows, [0] * len(rows)) if rows else {}
    return _conflict(rows, multipliers, chosen) if multipliers else None


def weak_weights_or_balance(problem: Problem) -> tuple[list[int] | None, dict[int, fmpq]]:
    """Weights that separate weakly. If there are none: Stiemke's multipliers, where they are not 1.

    Both come from the shortest combination of the rows in which no multiplier is below 1.
    """
    signed = problem.signed()
    rows = signed.integer_rows()
    if levelled := problem.levelled():
        weak, shares = weak_weights_or_balance(levelled[0])
        if weak:
            linear.check_weak_weights(rows, linear.in_row_units(weak, signed.scales)[0])
            return weak, {}
        balance = [shares.get(i, 1) * to_fmpq(factor) for i, factor in enumerate(levelled[1])]
        linear.check_overlap(rows, primitive(over_one_denominator(balance)[0]))
        return None, dict(enumerate(balance))
    total = list(map(sum, zip(*rows, strict=True)))
    chosen = guesses.guess_balancing_rows(problem) if problem.is_guessed else []
    extras = zero_combination([*(rows[i] for i in chosen), total], [FREE] * len(chosen) + [0])
    if not extras:
        balanced, shifts = balance_columns(rows)
        balanced.append(list(map(int.__lshift__, total, shifts)))
        point, extras = nearest_point(balanced, [FREE] * len(rows) + [0], chosen)
        if any(point):
            weights = primitive(over_one_denominator(_true(point, shifts, signed))[0])
            linear.check_weak_weights(rows, linear.in_row_units(weights, signed.scales)[0])
            return weights, {}
        chosen = list(range(len(rows)))
    unit = extras.pop(len(chosen))
    raised = {chosen[i]: unit + extra for i, extra in extras.items()}
    linear.check_overlap(rows, [raised.get(i, unit) for i in range(len(rows))])
    return None, {i: fmpq(multiplier, unit) for i, multiplier in raised.items()}


def _carried_back(problem: Problem, verdict: Verdict, factors: list[Fraction]) -> Verdict:
    """The verdict on the levelled rows, as one on the rows themselves."""
    if verdict.weights:
        _check_weights(problem, verdict.weights, np.arange(len(problem.signs)))
    elif verdict.rows and verdict.multipliers:
        pairs = zip(verdict.rows, verdict.multipliers, strict=True)
        whole = primitive(over_one_denominator([to_fmpq(m * factors[i]) for i, m in pairs])[0])
        rows = problem.signed(verdict.rows).integer_rows()
        return _conflict(rows, dict(enumerate(whole)), verdict.rows)
    return verdict


def _weights_near(problem: Problem, normal: list[fmpq], fields: guesses.Floats) -> Verdict | None:
    # The tightest rows come first, from each class in turn: they refute a coarse rounding soonest.
    order = np.argsort(fields)
    positive = problem.signs[order] > 0
    ranks = np.where(positive, np.cumsum(positive), np.cumsum(~positive))
    order = order[np.argsort(ranks, kind="stable")]
    cut = _BLOCK_ENTRIES // (8 * problem.width) + 2 * problem.width + _TRIAL_ROWS
    tight = problem.signed(order[:cut])
    rows = tight.integer_rows()
    for weights in readable_weights(problem, normal, rows[:_TRIAL_ROWS], _scales(tight)):
        with suppress(Rejected):
            linear.check_weights(rows, linear.in_row_units(weights, tight.scales)[0])
            _check_weights(problem, weights, order[cut:])
            return Verdict(weights)
    return None


def _decide_exactly(problem: Problem, start: list[int]) -> Verdict:
    signed = problem.signed()
    rows = signed.integer_rows()
    balanced, shifts = balance_columns([row[:-1] for row in rows] if problem.bias else rows)
    point, multipliers = nearest_point(balanced, problem.groups(), start, roughly=True)
    if not any(point):
        return _conflict(rows, multipliers, range(len(rows)))
    tightest_first = [rows[i] for i in multipliers] + rows
    normal = _true(point, shifts, signed)
    weights = next(readable_weights(problem, normal, tightest_first, _scales(signed)))
    linear.check_weights(rows, linear.in_row_units(weights, signed.scales)[0])
    return Verdict(weights)


def _conflict(rows: linear.Rows, multipliers: dict[int, int], numbers: Sequence[int]) -> Verdict:
    linear.check_multipliers([rows[i] for i in multipliers], list(multipliers.values()))
    return Verdict(None, [numbers[i] for i in multipliers], list(multipliers.values()))


def _check_weights(problem: Problem, weights: list[int], chosen: guesses.Indices) -> None:
    """Block by block, so that a long table is never held as Python integers."""
    size = _BLOCK_ENTRIES // problem.width + 1
    for first in range(0, len(chosen), size):
        block = problem.signed(chosen[first : first + size])
        linear.check_weights(block.integer_rows(), linear.in_row_units(weights, block.scales)[0])


def _scales(points: Points) -> list[fmpq]:
    return list(map(to_fmpq, points.scales))


def _true(point: list[int], shifts: list[int], signed: Points) -> list[fmpq]:
    """Weights for the balanced integer columns, as weights for the true ones."""
    terms = zip(point, shifts, _scales(signed), strict=False)
    return [(entry << shift) / scale for entry, shift, scale in terms]
