"""A column whose values are names of groups, and never amounts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

MISSING = -1


@dataclass(frozen=True, eq=False)
class Categories:
    """Row i holds `levels[codes[i]]`, or nothing if its code is MISSING.

    `listed` says that the order of the levels was chosen, and so decides the order of indicators.
    `ranked` says that it also means low to high, and so decides which of two labels is +1.
    """

    levels: list[Any]
    codes: NDArray[np.intp]
    listed: bool = False
    ranked: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __getitem__(self, rows: Any) -> Any:
        codes = self.codes[rows]
        return replace(self, codes=codes) if codes.ndim else [*self.levels, None][codes]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.fromiter([*self.levels, None], object)[self.codes].astype(dtype or object)

    def tolist(self) -> list[Any]:
        return list(self.__array__())

    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each level."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def renamed(self, names: list[Any]) -> "Categories":
        """A new name for each level. Equal names become one level, and None is missing."""
        numbers: dict[Any, int] = {}
        new = [MISSING if n is None else numbers.setdefault(n, len(numbers)) for n in names]
        return replace(self, levels=list(numbers), codes=np.array([*new, MISSING])[self.codes])

    def in_use(self) -> "Categories":
        """Without the levels that no row holds."""
        pairs = zip(self.levels, self.counts().tolist(), strict=True)
        return self.renamed([level if count else None for level, count in pairs])
