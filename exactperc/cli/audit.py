import json
import os
from contextlib import nullcontext

import click

from exactperc.cli.common import VERDICT_STATUS, json_option
from exactperc.files.output import atomic_path


@click.command("audit")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--strict", is_flag=True, help="Exit with 3 if a formula is undecided or unread.")
@click.option("--all", "everything", is_flag=True, help="List definitions and conditions too.")
@click.option("--brief", is_flag=True, help="List only the formulas that fail the audit.")
@click.option("--html", metavar="OUT", help="Also save every formula and verdict as one page.")
@json_option
def command(
    files: tuple[str, ...],
    strict: bool,
    everything: bool,
    brief: bool,
    html: str | None,
    as_json: bool,
) -> int:
    """Check the formulas in Markdown, plain text, LaTeX or notebook files."""
    from exactperc.auditing.report import audit

    if html and any(os.path.realpath(html) == os.path.realpath(file) for file in files):
        raise click.UsageError("--html names a file that is being audited")
    # The page's place is taken first, so that a bad path fails before the work.
    with nullcontext() if html is None else atomic_path(html) as page:
        report = audit(*files, strict=strict)
        if page:
            page.write_text(report.to_html(), encoding="utf-8", newline="\n")
    if as_json:
        click.echo(json.dumps(report.to_json()))
    else:
        if os.environ.get("GITHUB_ACTIONS") == "true":
            click.echo("".join(f"{line}\n" for line in report.annotations()), nl=False)
        click.echo(report.to_text(brief=brief, everything=everything))
    if report.counts["refuted"]:
        return VERDICT_STATUS["refuted"]
    return 0 if report.ok else VERDICT_STATUS["undecided"]
