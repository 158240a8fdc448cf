"""Rows, weights and kinds, as a reader sees them."""

from collections.abc import Sequence

from exactperc.errors import printable
from exactperc.files.tables import Table
from exactperc.geometry.certificates import texts
from exactperc.results import Rows, Text

MOST_ROWS_SHOWN = 60
TOO_LONG = "too long to show here; the JSON form has every digit"
_MOST_BITS_SHOWN = 6_000


def rows_text(table: Table, places: Sequence[int], most: int | None = None) -> Text:
    """Rows that the table kept, by a data frame's index or else by their numbers in the input."""
    shown = list(places[:most])
    more = f", ... ({len(places):,} rows)" if len(shown) < len(places) else ""
    if table.index is None:
        return Rows(table.rows[shown].tolist()), more
    return ", ".join(printable(table.index[place]) for place in shown) + more


def numbers_text(numbers: list[int], names: Sequence[str] | None = None) -> str:
    if sum(number.bit_length() for number in numbers) > _MOST_BITS_SHOWN:
        return TOO_LONG
    return beside(names, texts(numbers)) if names else ", ".join(texts(numbers))


def beside(names: Sequence[str], values: Sequence[str]) -> str:
    pairs = zip(names, values, strict=True)
    return ", ".join(f"{printable(name)}: {value}" for name, value in pairs)


def kind_text(kind: str, estimate: str) -> str:
    """`estimate` names the model's estimate, as in "logistic estimate"."""
    return f"{kind}: {'a' if kind == 'overlap' else 'no'} finite {estimate} exists"
