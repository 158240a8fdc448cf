"""Limits that several parts share. docs/limits.md states these and all the others."""

from exactperc.errors import LimitError

ROWS = 10_000_000
COLUMNS = 100_000
CELLS = 200_000_000
NUMBER_LENGTH = 100_000
EXPONENT = 100_000
DIGITS = 10_000
JSON_BYTES = 2**30
JSON_DEPTH = 64
STATEMENT_LENGTH = 10_000
DERIVED_LAYERS = 50
VARIABLES = 30
NESTING = 40
PROOF_BYTES = 2**20
PROOF_STEPS = 1_000
PROOF_SECONDS = 30
CLAIM_SECONDS = 10


def require_within(amount: int, limit: int, what: str) -> None:
    """Refuse an amount past its limit; `what` names the amount and its place."""
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**24 else "more than 10^24"
        raise LimitError(f"{what} is {shown}, past the limit of {limit:,}")
