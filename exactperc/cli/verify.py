import json
from contextlib import nullcontext

import click

from exactperc.cli.common import VERDICT_STATUS, json_option
from exactperc.files.output import atomic_path


@click.command("verify")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", "everything", is_flag=True, help="Every claim, not just the seven key ones.")
@click.option("--full", is_flag=True, help="Print the evidence too, as naming a claim does.")
@click.option("--brief", is_flag=True, help="Print only the verdicts, and any failure.")
@click.option("--html", metavar="OUT", help="Also save the report as one page, with figures.")
@json_option
def command(
    ids: tuple[str, ...], everything: bool, full: bool, brief: bool, html: str | None, as_json: bool
) -> int:
    """Check the theory's claims afresh, from proofs and instances."""
    from exactperc.claims.report import verify

    # The page's place is taken first, so that a bad path fails before the work.
    with nullcontext() if html is None else atomic_path(html) as page:
        report = verify(ids, all=everything, full=full)
        if page:
            page.write_text(report.to_html(), encoding="utf-8", newline="\n")
    click.echo(json.dumps(report.to_json()) if as_json else report.to_text(brief=brief))
    statuses = {VERDICT_STATUS[finding.verdict] for finding in report.claims}
    return min(statuses - {0}, default=0)  # a refutation outranks an open claim
