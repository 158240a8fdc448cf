"""Many probabilities with one p, each reached from its neighbour in a few operations."""

from collections.abc import Callable, Iterable, Iterator
from operator import floordiv, truediv
from typing import Any

from flint import arb, fmpz

from exactperc.counting import beta, sums
from exactperc.counting.chance import Chance
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import Enclosure


def exact_parts(chances: Iterable[Chance]) -> Iterator[tuple[Chance, fmpz]]:
    """Each part that is not constant, times (a + b)^n."""

    def afresh(chance: Chance) -> tuple[Any, ...]:
        n, k, a, b = chance[:4]
        weight = fmpz.bin_uiui(n, k) * (n - k) * fmpz(a) ** (k + 1) * fmpz(b) ** (n - k)
        return 0 if chance.point else sums.tail_sum(n, k, a, b), weight, a, b, a + b

    return _walk(chances, afresh, floordiv, reach=1000)


def enclosures(chances: list[Chance], bits: int) -> dict[Chance, Enclosure]:
    """An enclosure of each value whose part is not constant."""

    def afresh(chance: Chance) -> tuple[Any, ...]:
        n, k, a, b = chance[:4]
        tail = 0 if chance.point else beta.lower_tail(n, k, a, b, bits)
        return tail, beta.weight(n, k, a, b), arb(a) / (a + b), arb(b) / (a + b), 1

    with working_precision(bits + beta.guard_bits(max((c.n for c in chances), default=0))):
        parts = _walk(chances, afresh, truediv, reach=bits)
        return {chance: chance.from_part(part, bits) for chance, part in parts}


def _walk(
    chances: Iterable[Chance],
    afresh: Callable[[Chance], tuple[Any, ...]],
    divide: Callable[[Any, Any], Any],
    reach: int,
) -> Iterator[tuple[Chance, Any]]:
    """Walk towards the mean, so that each move adds to the tail and nothing cancels.

    With m = n - k - 1, a move raises k or lowers m. `afresh` gives the tail, W, p, q and 1 to
    start from: as balls, or as integers scaled by powers of a + b.
    """
    varying = (chance for chance in chances if chance.constant_part() is None)
    side, last_k, last_m = None, 0, 0
    for chance in sorted(varying, key=lambda c: (_side(c), c.k, -c.n)):
        k, m = chance.k, chance.n - chance.k - 1
        if side != _side(chance) or m > last_m or k - last_k + last_m - m > min(reach, k + 2):
            tail, weight, p, q, one = afresh(chance)
        else:
            for i in range(last_k + 1, k + 1):
                share = divide(weight, i)
                tail, weight = tail * one + share, share * (p * (i + last_m + 1))
            for j in range(last_m, m, -1):
                share = divide(weight, q * (k + j + 1))
                tail, weight = divide(tail + share, one), share * j
        side, last_k, last_m = _side(chance), k, m
        yield chance, divide(weight, p * (m + 1)) if chance.point else tail


def _side(chance: Chance) -> tuple[int, bool, bool]:
    return chance.a, chance.point, chance.complement
