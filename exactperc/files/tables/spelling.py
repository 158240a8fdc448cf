"""What one cell says: a number in any common spelling, a missing value, or a word."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from flint import fmpz

from exactperc import limits
from exactperc.exact.numbers import to_fraction

POINT, COMMA = b".,"

# A dash or "none" can name a class, so fewer words mean that a label is missing.
MISSING_LABELS = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
_MISSING = MISSING_LABELS | {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "-nan", "n.a."}

_PLAIN = str.maketrans(
    {
        "\N{MINUS SIGN}": "-",
        "\N{NO-BREAK SPACE}": " ",
        "\N{NARROW NO-BREAK SPACE}": " ",
        "\N{THIN SPACE}": " ",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    }
)
_NUMBER = re.compile(
    r"""(?P<sign>[+-]?)
    (?: (?P<truth>true|false)
      | (?P<ratio>[0-9]+/[0-9]+)
      | (?=[.,]?[0-9])
        (?P<whole> [0-9]*+ | [1-9][0-9]{0,2} (?P<group>[.,'\ ]) [0-9]{3} (?:(?P=group)[0-9]{3})* )
        (?: (?!(?P=group)) (?P<mark>[.,]) (?P<places>[0-9]*+) )?
        (?: e (?P<exponent>[+-]?[0-9]++) | \ ?(?P<percent>%) )?
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


class Number(NamedTuple):
    """size x 10^exponent. `mark` is the decimal mark that the spelling implies, or 0.

    A `doubtful` number, such as 1,234, is a thousand times larger if its mark groups thousands.
    """

    negative: bool
    size: int | Fraction
    exponent: int
    mark: int
    doubtful: bool


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell if cell.isascii() else cell.translate(_PLAIN)) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def to_number(cell: str) -> Number | None:
    limits.require_within(len(cell), limits.NUMBER_LENGTH, "the length of the cell")
    match = _NUMBER.fullmatch(cell.translate(_PLAIN))
    if not match:
        return None
    sign, truth, ratio, whole, group, mark, places, exponent, percent = match.groups("")
    if truth:
        return Number(sign == "-", int(truth.lower() == "true"), 0, 0, False)
    if ratio:
        return Number(sign == "-", to_fraction(ratio, "the fraction"), 0, 0, False)
    power = int(fmpz(exponent.lstrip("+") or "0"))
    limits.require_within(abs(power), limits.EXPONENT, "the exponent")
    doubtful = len(places) == 3 and 0 < len(whole) <= 3 and whole[0] != "0" and not exponent
    mark = mark or {".": ",", ",": "."}.get(group, "\0")
    size = int(fmpz(whole.replace(group, "") + places))
    return Number(sign == "-", size, power - len(places) - 2 * len(percent), ord(mark), doubtful)


def folded(word: str) -> str:
    """A word without the differences that typing makes: case, spaces, a full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", word).casefold().split())
    return plain.removesuffix(".") or plain
