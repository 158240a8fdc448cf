"""What `count`, `probability` and `tail` share: one value or a range in, text, CSV or JSON out."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Rational
from typing import Any

import click

from exactperc.cli.common import json_option, show
from exactperc.errors import InputError, LimitError, quoted
from exactperc.results import Result

LARGEST_ARGUMENT = 10**100

bias_option = click.option("--bias", is_flag=True, help="Give the perceptron a bias.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, as a range does.")


def probability_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--exact", is_flag=True, help="Print the fraction in full."),
        click.option("--log", is_flag=True, help="Print the natural logarithm."),
        click.option("--complement", is_flag=True, help="One minus the probability."),
        click.option("--digits", metavar="D", help="Significant digits.  [default: 20]"),
        csv_option,
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def to_size(text: str, name: str) -> int:
    from exactperc.exact.numbers import to_integer

    size = to_integer(text, name)
    if abs(size) > LARGEST_ARGUMENT:
        raise LimitError(f"{name} is past the limit of 10^100: {quoted(text)}")
    return size


def to_sizes(text: str, name: str, *, as_json: bool, as_csv: bool) -> int | range:
    """One number, or for a table `FIRST..LAST` or `FIRST..LAST..STEP`. A colon also serves."""
    if as_json and as_csv:
        raise InputError("choose one of --json and --csv")
    parts = re.split(r"\.{2,}|:", text)
    if len(parts) == 1 and not as_csv:
        return to_size(text, name)
    if len(parts) > 3 or not all(parts):
        raise InputError(f"{name} must be a number or FIRST..LAST[..STEP], not {quoted(text)}")
    numbers = [to_size(part, name) for part in parts]
    first, last, step = numbers[0], numbers[:2][-1], numbers[2] if len(numbers) == 3 else 1
    if step < 1 or last < first:
        raise InputError(f"a range of {name} must rise from FIRST to LAST, unlike {quoted(text)}")
    return range(first, last + 1, step)


def quantity(probability: str, *, complement: bool, log: bool) -> str:
    if complement:
        return f"log(1 - {probability})" if log else f"1 - {probability}"
    return f"log({probability})" if log else probability


@dataclass(frozen=True)
class Answer(Result):
    """A value under the JSON name `field`, or a dict of values over the argument `varying`."""

    field: str
    value: Any
    quantity: str
    model: str
    arguments: dict[str, Any]
    varying: str

    def json_fields(self) -> dict[str, Any]:
        return self.summary() | self.arguments

    def text_lines(self) -> dict[str, str]:
        return {self.field: _writer(self.value)(self.value), **self._about(self.value)}

    def show(self, as_json: bool) -> None:
        if not isinstance(self.value, dict):
            show(self, as_json)
            return
        # Row by row: the text of a table can be far larger than its numbers.
        sample = next(iter(self.value.values()))
        rows = zip(self.value, map(_writer(sample), self.value.values()), strict=True)
        if not as_json:
            sys.stdout.write(f"{self.varying},{self.field}\n")
            sys.stdout.writelines(f"{row},{text}\n" for row, text in rows)
            return
        fixed = {name: value for name, value in self.arguments.items() if name != self.varying}
        head = json.dumps(fixed | self._about(sample))
        sys.stdout.write(f'{head[:-1]}, "rows": [')
        sys.stdout.writelines(
            f'{", " if i else ""}{{"{self.varying}": {row}, "{self.field}": "{text}"}}'
            for i, (row, text) in enumerate(rows)
        )
        sys.stdout.write("]}\n")

    def _about(self, value: Any) -> dict[str, str]:
        level = "certified" if isinstance(value, Rational) else "enclosed"
        return {"quantity": self.quantity, "model": self.model, "level": level}


def _writer(value: Any) -> Callable[[Any], str]:
    """What turns this kind of value into text."""
    from exactperc.exact.numbers import exact_text

    return exact_text if isinstance(value, Rational) else str
