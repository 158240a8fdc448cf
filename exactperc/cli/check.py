import json
from functools import cache
from typing import Any

import click

from exactperc.cli.common import json_option
from exactperc.cli.table_options import load_table, positive_option, table_options


@click.command("check")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--data", metavar="FILE", help="Also check that each certificate is about this table."
)
@click.option("--degree", metavar="D", default="1", help="As when the certificate was made.")
@table_options
@positive_option
@json_option
def command(
    files: tuple[str, ...],
    data: str | None,
    degree: str,
    positive: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Replay proof files and certificates, and print what each establishes."""
    from exactperc.claims.checking import check_against

    @cache
    def read(labelled: bool, bias: bool, width: int) -> tuple[Any, Any]:
        from exactperc.geometry.monomials import polynomial_features

        X, y = load_table(
            str(data),
            options,
            labelled=labelled,
            bias=bias if labelled else None,
            width=width if degree == "1" else None,
        )
        return polynomial_features(X, degree), y

    def table(document: dict[str, Any]) -> tuple[Any, Any]:
        from exactperc.geometry.certificates import has_labels

        return read(has_labels(document), document["bias"], len(document["points"][0]))

    results = [check_against(file, None if data is None else table, positive) for file in files]
    ok = all(results)
    if as_json:
        click.echo(json.dumps({"ok": ok, "files": [result.to_json() for result in results]}))
    else:
        click.echo("\n\n".join(map(str, results)))
    return 0 if ok else 1
