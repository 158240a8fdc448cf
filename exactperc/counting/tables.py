"""Tables over P or k. Each is a dict from the argument to what the single function returns."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from typing import Any

from exactperc.counting import neighbours
from exactperc.counting.chance import Chance
from exactperc.counting.cover import (
    count_bits,
    cover_chance,
    cover_count,
    require_exact_count,
    rounded_count,
    to_dimension,
)
from exactperc.counting.sums import lowest_terms
from exactperc.counting.tails import digits_wanted, to_probability, to_trials
from exactperc.errors import InputError, LimitError, quoted
from exactperc.exact.numbers import to_digits, to_integer
from exactperc.exact.rounding import bits_for

TABLE_ROWS = 10**6
TABLE_DIGITS = 10**9


def binomial_tail_table(
    n: Any,
    ks: Iterable[Any],
    p: Any = "1/2",
    *,
    upper: bool = False,
    log: bool = False,
    digits: int | None = None,
    exact: bool = False,
) -> dict[int, Any]:
    """`binomial_tail` at each k."""
    chances = _binomial_chances(n, ks, p, point=False, complement=upper, log=log)
    return _evaluate(chances, digits_wanted(digits, exact=exact, log=log))


def binomial_pmf_table(
    n: Any,
    ks: Iterable[Any],
    p: Any = "1/2",
    *,
    complement: bool = False,
    log: bool = False,
    digits: int | None = None,
    exact: bool = False,
) -> dict[int, Any]:
    """`binomial_pmf` at each k."""
    chances = _binomial_chances(n, ks, p, point=True, complement=complement, log=log)
    return _evaluate(chances, digits_wanted(digits, exact=exact, log=log))


def cover_probability_table(
    Ps: Iterable[Any],
    N: Any,
    *,
    bias: bool = False,
    complement: bool = False,
    log: bool = False,
    digits: int | None = None,
) -> dict[int, Any]:
    """`cover_probability` at each P."""
    chances = _cover_chances(Ps, to_dimension(N, bias), complement=complement, log=log)
    return _evaluate(chances, digits_wanted(digits, exact=digits is None and not log, log=log))


def cover_count_table(
    Ps: Iterable[Any], N: Any, *, bias: bool = False, digits: int | None = None
) -> dict[int, Any]:
    """`cover_count` at each P."""
    N = to_dimension(N, bias)
    chances = _cover_chances(Ps, N)
    if digits is not None:
        digits = to_digits(digits)
        known = _enclosures(chances, digits)
        return {P: rounded_count(P, N, digits, known.get(chance)) for P, chance in chances.items()}
    require_exact_count(max(chances, default=0), N)
    _require_table_size(sum(count_bits(P, N) for P in chances) * math.log10(2))
    counts = {
        chance: (2 << chance.n) - 2 * int(part) if chance.complement else 2 * int(part)
        for chance, part in neighbours.exact_parts(chances.values())
    }
    return {P: counts.get(chance) or cover_count(P, N) for P, chance in chances.items()}


def _binomial_chances(n: Any, ks: Iterable[Any], p: Any, **form: bool) -> dict[int, Chance]:
    n, rows, p = to_trials(n), _rows(ks, "k"), to_probability(p)
    _require_table_size(2 * len(rows) * math.log10(p.denominator))  # Each row holds p and 1 - p.
    return {k: Chance.of(n, k, p, **form) for k in rows}


def _cover_chances(Ps: Iterable[Any], N: int, **form: bool) -> dict[int, Chance]:
    return {P: cover_chance(to_trials(P, "P"), N, **form) for P in _rows(Ps, "P")}


def _rows(values: Iterable[Any], name: str) -> list[int]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"a table needs a range or list of {name}, not {quoted(values)}")
    rows = list(islice(values, TABLE_ROWS + 1))
    if len(rows) > TABLE_ROWS:
        raise LimitError(f"the values of {name} pass the limit of {TABLE_ROWS:,} rows in a table")
    return [to_integer(value, name) for value in rows]


def _evaluate(chances: dict[int, Chance], digits: int | None) -> dict[int, Any]:
    if digits is None:
        return _fractions(chances)
    known = _enclosures(chances, digits)
    return {row: chance.real(digits, known.get(chance)) for row, chance in chances.items()}


def _enclosures(chances: dict[int, Chance], digits: int) -> dict[Chance, Any]:
    """For each chance, enough bits for its digits and for a double, and its enclosure at those."""
    _require_table_size(len(chances) * digits)
    bits = bits_for(max(digits, 18))
    found = neighbours.enclosures(list(chances.values()), bits)
    return {chance: (bits, enclosure) for chance, enclosure in found.items()}


def _fractions(chances: dict[int, Chance]) -> dict[int, Fraction]:
    varying = [chance for chance in chances.values() if chance.constant_part() is None]
    for chance in varying:
        chance.require_exact_size()
    _require_table_size(sum(2 * chance.n * math.log10(chance.a + chance.b) for chance in varying))
    found = {}
    for chance, numerator in neighbours.exact_parts(varying):
        part = lowest_terms(numerator, chance.a + chance.b, chance.n)
        found[chance] = 1 - part if chance.complement else part
    return {row: found.get(chance) or chance.fraction() for row, chance in chances.items()}


def _require_table_size(digits: float) -> None:
    if digits > TABLE_DIGITS:
        raise LimitError(
            f"this table needs up to {digits:,.0f} digits, past the limit of {TABLE_DIGITS:,}: "
            "ask for fewer rows, or for shorter values with --digits (digits= in Python)"
        )
