"""What is known about the dichotomies of a point set, as text and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.counting.cover import model_name
from exactperc.exact.numbers import exact_text
from exactperc.results import Result, Rows, Text


@dataclass(frozen=True, eq=False, repr=False)
class Dichotomies(Result):
    """`characteristic_polynomial` holds coefficients from the highest power down.

    `dependent_rows` is a minimal dependent set, and is empty in general position. Only the LP
    route has a `certificate`. `signs` and `weights` are there if they were asked for. `route` says
    what made the count: "walk", "merge" or "lp". `shape` is that of the features, for a `degree`.
    """

    count: int
    cover_count: int
    characteristic_polynomial: tuple[int, ...]
    dependent_rows: tuple[int, ...]
    rank: int
    shape: tuple[int, int]
    bias: bool
    source: str
    method: str
    route: str
    degree: int
    certificate: dict[str, Any] | None = None
    signs: NDArray[np.int8] | None = None
    weights: list[list[int]] | None = None
    table: Result | None = None  # The command's account of the file that it read.

    level = "certified"

    @property
    def general_position(self) -> bool:
        return not self.dependent_rows

    def __repr__(self) -> str:
        return f"<Dichotomies: {exact_text(self.count)}, {model_name(self.bias)}>"

    def lines(self) -> Iterator[str]:
        """The list as text, in pieces of about a megabyte."""
        if self.signs is not None:
            step = 2**20 // (self.shape[0] + 1) + 1
            for start in range(0, len(self.signs), step):
                part = slice(start, start + step)
                yield as_lines(self.signs[part], self.weights and self.weights[part])

    def json_fields(self) -> dict[str, Any]:
        document: dict[str, Any] = {
            "count": exact_text(self.count),
            "cover_count": exact_text(self.cover_count),
            "general_position": self.general_position,
            "dependent_rows": Rows(self.dependent_rows),
            "characteristic_polynomial": list(map(exact_text, self.characteristic_polynomial)),
            "rank": self.rank,
            "P": self.shape[0],
            "N": self.shape[1],
            "model": model_name(self.bias),
            "input": self.source,
            "degree": self.degree,
            "method": self.method,
            "route": self.route,
            "level": self.level,
            "has_certificate": self.certificate is not None,
        }
        if self.signs is not None:
            document["dichotomies"] = as_lines(self.signs).splitlines()
        if self.weights is not None:
            document["weights"] = [list(map(exact_text, each)) for each in self.weights]
        return document | (self.table.json_fields() if self.table else {})

    def text_lines(self) -> dict[str, Text]:
        rows, several = Rows(self.dependent_rows), len(self.dependent_rows) > 1
        flaw = ("rows ", rows, " are dependent") if several else ("row ", rows, " is zero")
        points = "{:,} x {:,}".format(*self.shape)
        if self.degree > 1:
            points += f" monomials up to degree {self.degree}"
        checked = "the kernel checked its sign tree" if self.certificate else "no certificate"
        return {
            "dichotomies": exact_text(self.count),
            "Cover's count": exact_text(self.cover_count),
            "general position": "yes" if self.general_position else ("no: ", flaw),
            "polynomial": _polynomial_text(self.characteristic_polynomial),
            "points": f"{points}, {self.source}, {model_name(self.bias)}; rank {self.rank:,}",
            **(self.table.text_lines() if self.table else {}),
            "evidence": f"{self.level}: exact arithmetic; {checked}",
        }


def as_lines(signs: NDArray[np.int8], weights: Iterable[Sequence[int]] | None = None) -> str:
    """A line such as `++-` for each row of signs, followed by its weights if there are any."""
    characters = np.full((len(signs), signs.shape[1] + 1), ord("\n"), np.int8)
    characters[:, :-1] = ord(",") - signs  # In ASCII the comma stands between + and -.
    text = str(characters.data, "ascii")
    if weights is None:
        return text
    pairs = zip(text.splitlines(), weights, strict=True)
    return "".join(" ".join([line, *map(exact_text, each)]) + "\n" for line, each in pairs)


def _polynomial_text(coefficients: Sequence[int]) -> str:
    terms = []
    for power, coefficient in enumerate(reversed(coefficients)):
        if coefficient:
            number = "" if abs(coefficient) == 1 and power else exact_text(abs(coefficient))
            variable = "" if power == 0 else "t" if power == 1 else f"t^{power}"
            terms.append(("- " if coefficient < 0 else "+ ") + f"{number} {variable}".strip())
    return " ".join(reversed(terms)).removeprefix("+ ") or "0"
