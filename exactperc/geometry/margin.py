"""The largest margin, exactly."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from operator import mul
from typing import Any

from flint import arb, fmpq, fmpz

from exactperc.exact.numbers import exact_text, to_digits
from exactperc.exact.real import Real
from exactperc.geometry.certificates import numbered, texts
from exactperc.geometry.feasibility import nearest_point, primitive
from exactperc.geometry.separation import Separations, wording
from exactperc.geometry.separation.guesses import guess_margin_support
from exactperc.geometry.separation.problem import SeparationProblem
from exactperc.geometry.separation.result import Separation, separate
from exactperc.kernel import linear
from exactperc.kernel.rejection import Rejected
from exactperc.results import Result, Rows, Text


def max_margin(X: Any, y: Any = None, *, bias: bool, digits: int = 20, **options: Any) -> "Margin":
    """The hyperplane furthest from its nearest point, among those that separate the labels.

    The other options are those of `separate`.
    """
    digits = to_digits(digits)
    return Margin(separate(X, y, bias=bias, **options), digits)


def with_margins(separations: Separations, digits: int) -> Separations:
    """The largest margin of each class against the rest."""
    return Separations([Margin(each, digits) for each in separations], separations)


class Margin(Result):
    """The best `weights` and `bias`, the support `rows` with their `multipliers`, and the margin.

    All are None if the labels are not separable, or if one class and a bias leave the margin
    without a bound; `separation` says which.
    """

    level = "certified"

    def __init__(self, separation: Separation, digits: int = 20) -> None:
        self.separation, self.separable = separation, separation.separable
        self.margin_squared: Fraction | None = None
        self.margin: Real | None = None
        self.rows: list[int] | None = None
        self.multipliers: list[int] | None = None
        self.support: list[int] = []  # `rows`, as places among the rows that were kept
        self._vector: list[int] | None = None
        if separation.separable and not separation.problem.is_unbounded:
            self._vector, support, self.margin_squared = _best_hyperplane(separation.problem)
            self.support, self.multipliers = list(support), list(support.values())
            self.rows = separation.in_input(self.support)
            self.margin = Real(partial(_square_root, self.margin_squared), digits)
        self.weights, self.bias = separation.split(self._vector)

    def __repr__(self) -> str:
        return f"<Margin: {self._margin_text}>"

    @property
    def certificate(self) -> dict[str, Any]:
        """The certificate of the margin; where there is none, that of the kind of separation."""
        return self.separation.certify(self.evidence())

    def evidence(self) -> dict[str, Any]:
        if self.margin_squared is None:
            return self.separation.evidence()
        return self.separation.evidence() | {
            "kind": "margin",
            "weights": texts(self._vector),
            "rows": numbered(self.support),
            "multipliers": texts(self.multipliers),
            "margin_squared": exact_text(self.margin_squared),
        }

    def json_fields(self) -> dict[str, Any]:
        return self.answer_json() | self.separation.table.json_fields()

    def answer_json(self) -> dict[str, Any]:
        answer = self.separation.answer_json()
        if self.margin_squared is None or self.bias is None:
            return answer | {"margin_squared": None, "margin": None}
        return answer | {
            "weights": texts(self.weights),
            "bias": exact_text(self.bias),
            "margin_squared": exact_text(self.margin_squared),
            "margin": str(self.margin),
            "support_rows": Rows(self.separation.in_input(self.support)),
            "support_multipliers": texts(self.multipliers),
        }

    def text_lines(self) -> dict[str, Text]:
        classes = {"classes": str(self.separation.labelling)}
        return self.answer_lines() | classes | self.separation.context_lines()

    def answer_lines(self) -> dict[str, Text]:
        lines = self.separation.answer_lines()
        margin: dict[str, Text] = {"separable": lines["separable"], "margin": self._margin_text}
        if self.margin_squared is None or self.weights is None or self.bias is None:
            return margin | lines
        if len(squared := exact_text(self.margin_squared)) <= 200:
            margin["margin squared"] = squared
        margin["support rows"] = wording.rows_text(self.separation.table, self.support)
        return margin | lines | self.separation.hyperplane_lines(self.weights, self.bias)

    @property
    def _margin_text(self) -> str:
        if self.margin is not None:
            return str(self.margin)
        return "no bound: there is only one class" if self.separable else "none"


def _best_hyperplane(problem: SeparationProblem) -> tuple[list[int], dict[int, int], Fraction]:
    """The guessed support is nearly always right, and the kernel's check is how we find out."""
    signed = problem.signed()
    rows = signed.integer_rows()
    guess = guess_margin_support(problem) if problem.is_guessed else []
    if len({int(problem.signs[i]) for i in guess}) > problem.bias:
        with suppress(Rejected):
            return _best_among(problem, rows, signed.scales, sorted(guess), range(len(guess)))
    return _best_among(problem, rows, signed.scales, range(len(rows)), guess)


def _best_among(
    problem: SeparationProblem,
    rows: linear.Rows,
    scales: Sequence[Fraction],
    chosen: Sequence[int],
    start: Sequence[int],
) -> tuple[list[int], dict[int, int], Fraction]:
    """The normal joins the nearest points of the two hulls; without a bias, one is the origin."""
    dimension, every_group = problem.points.shape[1], problem.groups()
    units, denominator = linear.in_row_units([1] * dimension, scales[:dimension])
    isometric = [list(map(mul, rows[i], units)) for i in chosen]
    groups = [every_group[i] for i in chosen]
    weights, shares = nearest_point(isometric, groups, start)
    if problem.bias:
        nearest = {groups[i]: isometric[i] for i in shares}
        below, above = (sum(map(mul, nearest[group], weights)) for group in (0, 1))
        weights = primitive([*(2 * denominator * weight for weight in weights), below - above])
    support = {chosen[i]: share for i, share in shares.items()}
    squared = linear.check_margin(
        rows, scales, weights, [rows[i] for i in support], list(shares.values()), bias=problem.bias
    )
    return weights, support, squared


def _square_root(square: Fraction, bits: int) -> arb | Fraction:
    """Exact if it is rational: no ball could round a value that lies on a tie."""
    top, bottom = map(fmpz, square.as_integer_ratio())
    if top.is_square() and bottom.is_square():
        return Fraction(int(top.isqrt()), int(bottom.isqrt()))
    return arb(fmpq(top, bottom)).sqrt()
