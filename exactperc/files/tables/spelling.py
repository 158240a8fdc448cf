"""What one cell says: a number in any common spelling, a missing value, or a word."""

import re
import unicodedata
from fractions import Fraction
from math import gcd
from typing import NamedTuple

from flint import fmpz

from exactperc import limits
from exactperc.exact.numbers import to_fraction

POINT, COMMA, SLASH = b".,/"

# A dash or "none" can name a class, so fewer words mean that a label is missing.
_MISSING_WORDS = {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"}
_MISSING_NUMBERS = {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "-nan", "n.a."}
# A spreadsheet's errors in any language: #DIV/0!, #NAME?, #¡VALOR!, #NV, LibreOffice's Err:502.
_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/]*[!?]|#(NV|N/[BD]|GETTING_DATA)|Err:[0-9]{3}")

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_MONTH += "(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\\.?"
_DATE = re.compile(
    rf"""[0-9]{{1,4}} ([-/.]) [0-9]{{1,2}} \1 [0-9]{{1,4}} (?![0-9.])   # 2024-01-31, 31.1.24
      | [0-9]+ : [0-9]{{2}}                                          # 10:30
      | [12][0-9]{{3}} - (0[1-9]|1[0-2]) $                           # 2024-01
      | ([^\W\d]+,?\ )? ([0-9]{{1,4}} (st|nd|rd|th|\.)? [-/\ ]? {_MONTH} (?![^\W\d])
                        | {_MONTH} [-/\ ] [0-9])                     # 31 Jan, Monday, May 5""",
    re.VERBOSE | re.IGNORECASE,
)
_UNREADABLE_AMOUNT = re.compile(
    r"[+-]?(inf|infinity|∞|[$€£¥] ?-?[0-9][0-9.,' ]*|[0-9][0-9.,'\s]*[$€£¥])", re.IGNORECASE
)
_YEARS = range(1800, 2101)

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
    The mark of a fraction is SLASH.
    """

    negative: bool
    size: int | Fraction
    exponent: int
    mark: int
    doubtful: bool


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell if cell.isascii() else cell.translate(_PLAIN)) is not None


def is_missing(cell: str) -> bool:
    """Where a number belongs."""
    return is_missing_word(cell) or cell.lower() in _MISSING_NUMBERS


def is_missing_word(cell: str) -> bool:
    """Where a label or a category belongs."""
    return cell.lower() in _MISSING_WORDS or (cell[0] in "#E" and bool(_ERROR.fullmatch(cell)))


def is_date(cell: str) -> bool:
    return _DATE.match(cell) is not None


def is_word(cell: str) -> bool:
    """Whether it can name a category: it is no amount, such as 5, $5 or inf, and no date."""
    return not (is_number(cell) or is_date(cell) or _UNREADABLE_AMOUNT.fullmatch(cell))


def unlike_fractions(cells: list[str]) -> str | None:
    """Of a column's cells, all a/b: one that suggests dates or pairs, such as 12/2019 or 120/80."""
    pairs = [cell.lstrip("+-\N{MINUS SIGN}").split("/") for cell in cells]
    numbers = [(int(fmpz(top)), int(fmpz(bottom))) for top, bottom in pairs]
    for cell, (top, _), both in zip(cells, pairs, numbers, strict=True):
        if gcd(*both) != 1 or (top[0] == "0" and len(top) > 1):
            return cell
    has_years = any(all(part in _YEARS for part in side) for side in zip(*numbers, strict=True))
    return cells[0] if has_years else None


def to_number(cell: str) -> Number | None:
    limits.require_within(len(cell), limits.NUMBER_LENGTH, "the length of the cell")
    match = _NUMBER.fullmatch(cell.translate(_PLAIN))
    if not match:
        return None
    sign, truth, ratio, whole, group, mark, places, exponent, percent = match.groups("")
    if truth:
        return Number(sign == "-", int(truth.lower() == "true"), 0, 0, False)
    if ratio:
        return Number(sign == "-", to_fraction(ratio, "the fraction"), 0, SLASH, False)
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
