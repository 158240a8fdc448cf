"""Rational functions in FLINT, whose first variable is the index of a sum."""

from dataclasses import dataclass

from flint import fmpq, fmpq_mpoly

from exactperc.kernel.logic.effort import check_time


@dataclass(frozen=True)
class Ratio:
    """In lowest terms."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    @staticmethod
    def of(top: fmpq_mpoly, bottom: fmpq_mpoly) -> "Ratio":
        common = top.gcd(bottom)
        return Ratio(top / common, bottom / common)

    def times(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> "Ratio":
        return Ratio.of(self.top * top, self.bottom if bottom is None else self.bottom * bottom)


def lcm(first: fmpq_mpoly, second: fmpq_mpoly) -> fmpq_mpoly:
    return first * (second / first.gcd(second))


def shifted(polynomial: fmpq_mpoly, by: int) -> fmpq_mpoly:
    index, *others = polynomial.context().gens()
    return polynomial.compose(index + by, *others)


def coefficients(polynomial: fmpq_mpoly) -> list[fmpq_mpoly]:
    """Of the powers of the index, from the constant up. Zero has none."""
    by_power: list[dict[tuple[int, ...], fmpq]] = [{} for _ in range(polynomial.degrees()[0] + 1)]
    for (power, *others), c in polynomial.terms():
        by_power[power][0, *others] = c
    return [polynomial.context().from_dict(terms) for terms in by_power]


def whole_number(top: fmpq_mpoly, bottom: fmpq_mpoly) -> int | None:
    """The quotient, if it is an integer."""
    value = Ratio.of(top, bottom)
    if not value.top:
        return 0
    if not (value.top.is_constant() and value.bottom.is_constant()):
        return None
    number = value.top.leading_coefficient() / value.bottom.leading_coefficient()
    return int(number.p) if number.q == 1 else None


def solution(rows: list[list[fmpq_mpoly]], one: fmpq_mpoly, width: int) -> list[fmpq_mpoly] | None:
    """Polynomials that make every row vanish, of which the last is not zero."""
    pivots: dict[int, list[fmpq_mpoly]] = {}
    for column in range(width):
        usable = [row for row in rows if row[column]]
        if not usable:
            continue
        if column == width - 1:
            return None
        pivot = min(usable, key=lambda row: sum(map(len, row)))
        rows = [_eliminated(row, pivot, column) for row in rows if row is not pivot]
        pivots = {c: _eliminated(row, pivot, column) for c, row in pivots.items()} | {column: pivot}
    values = {column: Ratio.of(-row[-1], row[column]) for column, row in pivots.items()}
    common = one
    for value in values.values():
        common = lcm(common, value.bottom)
    scaled = {column: value.top * (common / value.bottom) for column, value in values.items()}
    return [*(scaled.get(column, one * 0) for column in range(width - 1)), common]


def _eliminated(row: list[fmpq_mpoly], pivot: list[fmpq_mpoly], column: int) -> list[fmpq_mpoly]:
    if not row[column]:
        return row
    check_time()
    multiple = Ratio.of(row[column], pivot[column])
    row = [a * multiple.bottom - b * multiple.top for a, b in zip(row, pivot, strict=True)]
    content = row[0] * 0
    for entry in row:
        content = content.gcd(entry)
    return [entry / content for entry in row] if content else row
