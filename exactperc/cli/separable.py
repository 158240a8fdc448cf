"""`exactperc separable`: whether a hyperplane separates the labels of a table."""

import json
from contextlib import nullcontext
from typing import Any

import click

from exactperc.cli.common import certificate_option, digits_option, json_option, plot_option, show
from exactperc.cli.table_options import load_table, positive_option, table_options
from exactperc.limits import JSON_BYTES, require_within


@click.command("separable")
@click.argument("file")
@click.option("--no-bias", is_flag=True, help="Keep the hyperplane through the origin.")
@click.option("--coefficients", is_flag=True, help="Say which coefficients are infinite.")
@click.option("--degree", metavar="D", default="1", help="Use all monomials of degree 1 to D.")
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
    coefficients: bool,
    degree: str,
    margin: bool,
    digits: str,
    certificate: str | None,
    plot: str | None,
    as_json: bool,
    positive: str | None,
    **options: Any,
) -> None:
    """Decide whether a hyperplane separates the labels of FILE's rows.

    The label is the last column. More than two classes are taken together, and each against the
    rest.
    """
    from exactperc.exact.numbers import to_digits
    from exactperc.files.output import atomic_path
    from exactperc.geometry.margin import with_margins
    from exactperc.geometry.separation import separate_classes

    length = to_digits(digits)
    if plot is not None:
        from exactperc import plots

        plots.check_plot_path(plot)
    table = load_table(file, options, bias=not no_bias)
    # A path that cannot be written is refused before the work, and not after it.
    with nullcontext() if certificate is None else atomic_path(certificate) as path:
        results = separate_classes(
            table, bias=not no_bias, positive=positive, degree=degree, coefficients=coefficients
        )
        results = with_margins(results, length) if margin else results
        if path is not None:
            text = json.dumps(results.certificate) + "\n"
            require_within(len(text), JSON_BYTES, "the certificate's length in bytes")
            path.write_text(text, encoding="ascii")
    if plot is not None:
        plots.save(plots.plot_separation(table.points, table.labels, results), plot)
    show(results, as_json)
