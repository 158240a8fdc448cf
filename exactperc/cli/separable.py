"""`exactperc separable`: whether a hyperplane separates the labels of a table."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import click

from exactperc.cli.common import certificate_option, digits_option, json_option, plot_option, show
from exactperc.cli.table_options import load_table, positive_option, table_options
from exactperc.limits import JSON_BYTES, require_within
from exactperc.results import Result

# Up to these sizes, a whole exact search ends sooner than SciPy would load.
_EXACT_COLUMNS, _EXACT_ENTRIES = 14, 20_000


@click.command("separable")
@click.argument("file")
@click.option("--no-bias", is_flag=True, help="Keep the hyperplane through the origin.")
@click.option("--margin", is_flag=True, help="Find the hyperplane with the largest margin.")
@digits_option
@certificate_option
@plot_option
@json_option
@positive_option
@table_options
def command(
    file: str,
    no_bias: bool,
    margin: bool,
    digits: str,
    certificate: str | None,
    plot: str | None,
    as_json: bool,
    positive: str | None,
    **options: Any,
) -> None:
    """Decide whether a hyperplane separates the labels of FILE's rows.

    The label is the last column. Of more than two classes, each is set against the rest.
    """
    from exactperc.exact.numbers import to_digits
    from exactperc.files.output import atomic_path
    from exactperc.geometry.margin import Margin
    from exactperc.geometry.separation import separate_classes

    length = to_digits(digits)
    if plot is not None:
        from exactperc import plots

        plots.check_plot_path(plot)
    table = load_table(file, options)
    X, y = table
    small = min(X.shape) <= _EXACT_COLUMNS and X.values.size <= _EXACT_ENTRIES
    method = "exact" if small else "auto"
    # A path that cannot be written is refused before the work, and not after it.
    with nullcontext() if certificate is None else atomic_path(certificate) as path:
        separations = separate_classes(X, y, bias=not no_bias, positive=positive, method=method)
        for separation in separations:
            _ = separation.kind  # A summary gives the kind only once it is known.
        results = [Margin(each, length) if margin else each for each in separations]
        if path is not None:
            parts = [result.evidence() for result in results]
            evidence = parts[0] if len(parts) == 1 else {"kind": "labellings", "parts": parts}
            text = json.dumps(separations[0].certify(evidence)) + "\n"
            require_within(len(text), JSON_BYTES, "the certificate's length in bytes")
            path.write_text(text, encoding="ascii")
    if plot is not None:
        plots.save(plots.plot_separation(X, y, results), plot)
    shown = results[0] if len(results) == 1 else _EachAgainstTheRest(results)
    show(table.beside(shown, kept=table.rows), as_json)


@dataclass(frozen=True)
class _EachAgainstTheRest(Result):
    results: Sequence[Any]

    def to_json(self, first_row: int = 0, **options: Any) -> dict[str, Any]:
        classes = [result.to_json(first_row, **options) for result in self.results]
        shared = {key: classes[0][key] for key in ("model", "input", "level")}
        return {
            "separable": all(each["separable"] for each in classes),
            "classes": classes,
        } | shared

    def summary(self, first_row: int = 0, **options: Any) -> dict[str, str]:
        blocks = {}
        for result in self.results:
            lines = result.summary(first_row, **options)
            shared = {label: lines.pop(label) for label in ("model", "evidence")}
            heading = lines.pop("classes").removeprefix("+1 is ").removesuffix(", -1 is the rest")
            blocks[f"{heading} against the rest"] = "\n".join(map(": ".join, lines.items()))
        return blocks | shared
