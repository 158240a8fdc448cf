"""What every format offers, so that one set of rules makes a table of any of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, quoted
from exactperc.exact.categories import Categories
from exactperc.exact.points import Points
from exactperc.files.tables.columns import Column, Columns, Names
from exactperc.files.tables.spelling import is_date, is_word

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Options:
    """The user's choices that apply to every format. `keep=True` keeps every identifier."""

    label: Column | None = -1
    ignore: Columns = ()
    keep: Columns | bool = ()
    categorical: Columns = ()
    encode: bool = True
    drop_missing: bool = False
    fractions: bool = False
    match_case: bool = False


class Source(ABC):
    """Named columns of cells, counted from 0. `read` comes before `categories` and `points`."""

    # Messages number the rows from this, and `row_names` has a data frame's index.
    first_row = 1
    row_names: Any = None
    # False where the caller has already chosen the coordinates, as in `separate(X, y)`.
    finds_identifiers = True

    def __init__(self, header: list[str], options: Options) -> None:
        self.names, self.options = Names(header), options
        self.notes: list[str] = []
        # Columns that are no part of the data, and the column that the format calls the label.
        self.spare: set[int] = set()
        self.label: int | None = None
        # How many values each column lacks, once it has been read.
        self.gaps = np.zeros(len(header), np.intp)

    @abstractmethod
    def sample(self, j: int) -> list[str]:
        """The first cells of a column."""

    @abstractmethod
    def tallies(self, columns: list[int]) -> list[NDArray[np.intp]]:
        """For each column, how often each of its values occurs."""

    @abstractmethod
    def is_declared(self, j: int) -> bool:
        """Whether the format itself says that the column holds categories."""

    @abstractmethod
    def is_text(self, j: int) -> bool:
        """Whether the column begins with words, and no numbers."""

    @abstractmethod
    def read(self, numeric: list[int], worded: list[int]) -> Mask:
        """Read these columns. Returns which rows have all of their numbers."""

    @abstractmethod
    def categories(self, j: int) -> Categories:
        """One of the worded columns."""

    @abstractmethod
    def points(self, kept: Mask) -> Points:
        """The numeric columns."""

    def is_word(self, value: Any) -> bool:
        return is_word(value)

    def place(self, i: int, j: int) -> str:
        return f"row {i + self.first_row}, {self.names.describe(j)}"

    def missing(self, i: int, j: int) -> InputError:
        return InputError(
            f"{self.place(i, j)}: the value is missing; --drop-missing leaves such rows out "
            "(drop_missing=True in Python)"
        )

    def no_number(self, i: int, j: int, cell: str) -> InputError:
        kind = "a date or a time, not a number" if is_date(cell) else "not a finite number"
        return InputError(f"{self.place(i, j)}: {quoted(cell)} is {kind}; {self.ways_out(j)}")

    def no_fraction(self, j: int, cell: str) -> InputError:
        return InputError(
            f"{self.names.describe(j)}: {quoted(cell)} could be a date or a pair of numbers; "
            f"if such cells are fractions pass --fractions (fractions=True in Python), or else "
            f" {self.ways_out(j)}"
        )

    def ways_out(self, j: int) -> str:
        option = self.names.option(j)
        return (
            f"mend it, leave the column out with --ignore {option}, encode it with "
            f"--categorical {option}, or, if it holds the labels, pass --label {option}"
        )
