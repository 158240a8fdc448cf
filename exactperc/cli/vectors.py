import json

import click

from exactperc.cli.common import json_option


@click.command("vectors")
@click.option("--out", metavar="DIR", help="The folder to write each SUITE.json in.")
@click.option("--seed", metavar="S", default=0, help="Chooses the ordinary cases.  [default: 0]")
@click.option("--schema", "as_schema", is_flag=True, help="Print the files' JSON Schema instead.")
@json_option
def command(out: str | None, seed: int, as_schema: bool, as_json: bool) -> None:
    """Write reference vectors for testing other implementations."""
    from exactperc.testing.vectors import schema, write_vectors

    if as_schema == (out is not None):
        raise click.UsageError("give either --out DIR or --schema")
    if out is None:
        click.echo(json.dumps(schema(), indent=1))
        return
    paths = list(map(str, write_vectors(out, seed=seed)))
    click.echo(json.dumps({"files": paths, "seed": seed}) if as_json else "\n".join(paths))
