"""Quick values of three recursive definitions.

Each is keyed by the whole definition, so a function that only shares its name never gets here.
"""

from collections.abc import Callable

from flint import fmpz

from exactperc.kernel.instances.values import need
from exactperc.kernel.logic.effort import NUMBER_BITS
from exactperc.kernel.logic.terms import ONE, ZERO, Term, lift

_MOST_BIT_OPERATIONS = 2 * 10**9  # about a tenth of a second

n, k, P, N = (Term("integer", label=name) for name in "nkPN")
previous = Term("array", label="_previous")

FACTORIAL = Term(
    "definition",
    Term("bind", ONE),
    Term("bind", previous, n, (n + 1) * Term("entry", previous)),
    label="factorial",
)
BINOMIAL = Term(
    "definition",
    Term("bind", k, Term("delta", k, ZERO)),
    Term("bind", previous, n, k, Term("entry", previous, k) + Term("entry", previous, k - 1)),
    label="binomial",
)
_START_OF_ROW = Term("sum", Term("bind", k, Term("call", BINOMIAL, P, k)), ZERO, N - 1)
COVER = Term(
    "definition",
    Term("bind", N, ONE),
    Term("bind", previous, P, N, lift(2) * _START_OF_ROW),
    label="C",
)


def _factorial(n: int) -> fmpz:
    need(n * n.bit_length() <= NUMBER_BITS)
    return fmpz.fac_ui(n)  # type: ignore[arg-type]


def _binomial(n: int, k: int) -> fmpz:
    if not 0 <= k <= n:
        return fmpz(0)
    need(n < 2**60 and _bits(n, min(k, n - k)) <= NUMBER_BITS)
    return fmpz.bin_uiui(n, k)


def _cover(P: int, N: int) -> fmpz:
    if max(N, 0) >= P:
        need(P <= NUMBER_BITS)
        return fmpz(2) ** P
    need(N * _bits(P, max(N, 0)) <= _MOST_BIT_OPERATIONS)
    total, entry = fmpz(0), fmpz(1)
    for k in range(N):
        total, entry = total + entry, entry * (P - 1 - k) // (k + 1)
    return 2 * total


def _bits(n: int, k: int) -> int:
    """A bound on the length of binomial(n, k)."""
    return min(n, k * n.bit_length())


CLOSED_FORMS: dict[Term, Callable[..., fmpz]] = {
    FACTORIAL: _factorial,
    BINOMIAL: _binomial,
    COVER: _cover,
}
