"""Which coefficients of a logistic fit are infinite, and with which sign."""

from typing import Any, NamedTuple

from exactperc import limits
from exactperc.geometry.certificates import numbered, texts
from exactperc.geometry.separation.analysis import Analysis
from exactperc.geometry.separation.partition import Subspace
from exactperc.kernel import linear, ties

# Each may take a search of its own and an exact solve, so the work grows as the fifth power.
FREE_DIRECTIONS = 300


class Coefficients(NamedTuple):
    """A word for each weight, with the bias last; and the field of a certificate that shows it."""

    ranges: list[str]
    evidence: dict[str, Any]


def find_coefficients(analysis: Analysis) -> Coefficients:
    """Ask, of each weight and each sign not yet seen, whether the separated rows allow it.

    Weights that do so are an example of that sign, and of one for each of the other weights. A
    conflict between the rows and that sign is a bound.
    """
    problem, separated = analysis.problem, analysis.separated
    signed = problem.signed()
    rows = signed.integer_rows()
    columns, directions = ties.free_directions(rows, separated, bias=problem.bias)
    what = "for the coefficients, the number of directions in which the weights can grow"
    limits.require_within(len(directions), FREE_DIRECTIONS, what)
    subspace = Subspace(directions, columns, signed)
    fields = linear.fields_under(
        linear.restricted([rows[i] for i in separated], columns), directions
    )

    examples: list[list[int]] = []
    bounds = []
    for column, *entries in zip(columns, *directions, strict=True):
        for sign in (1, -1) if any(entries) else ():
            if any(sign * example[column] > 0 for example in examples):
                continue
            wanted = [sign * entry for entry in entries]
            answer = Analysis(subspace.problem([*fields, wanted], problem.method))
            if answer.weights is not None:
                examples.append(subspace.weights(answer.weights))
            else:  # The last of the conflicting rows is the wanted sign.
                numbers = [separated[i] for i in (answer.conflicting or [])[:-1]]
                bounds.append((column, numbers, (answer.multipliers or [])[:-1]))

    integers = [linear.in_row_units(example, signed.scales)[0] for example in examples]
    ranges = ties.check_coefficients(rows, separated, integers, bounds, bias=problem.bias)
    saved = [
        {"weight": column + 1, "rows": numbered(numbers), "multipliers": texts(multipliers)}
        for column, numbers, multipliers in bounds
    ]
    evidence = {"ranges": ranges, "examples": list(map(texts, examples)), "bounds": saved}
    return Coefficients(ranges, evidence)
