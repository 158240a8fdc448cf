"""The report as HTML: verdicts first, each of which opens to its evidence."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from exactperc import __version__
from exactperc.claims.findings import Evidence, Finding
from exactperc.claims.page.figures import figures_for
from exactperc.claims.page.typesetting import typeset
from exactperc.plots.animation import SCRIPT_SOURCE

if TYPE_CHECKING:
    from exactperc.claims.report import Report

_LEVELS = {
    "proved": "true for all sizes and all real values, by the proof kernel",
    "certified": "true on the listed instances, in exact arithmetic",
    "enclosed": "the number lies in a rigorous interval",
    "sampled": "seen on seeded random instances; never a verdict on its own",
}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src {script}">
<title>exactperc: {tally}</title>
<body style="margin:0;background:#fff">
{report}
</body>
</html>
"""


def page(report: "Report") -> str:
    return _PAGE.format(
        tally=report.tally, script=SCRIPT_SOURCE, report=fragment(report, figures=True)
    )


def fragment(report: "Report", *, figures: bool) -> str:
    """Its styles reach nothing outside it, so it can stand in a notebook."""
    styles = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    claims = "\n".join(_claim(finding, figures) for finding in report.claims)
    axioms = _pairs((name, f"<code>{escape(text)}</code>") for name, text in report.axioms.items())
    return f"""<div class="exactperc"><style>{styles}</style>
<h1>The mathematics of the perceptron</h1>
<p class="tally">{report.tally} by exactperc {__version__}. Open a claim to see its evidence.</p>
{claims}
<h2>Levels of evidence</h2>{_pairs(_LEVELS.items())}
<details><summary><b>The axioms used</b></summary>{axioms}</details>
</div>"""


def _claim(finding: Finding, figures: bool) -> str:
    claim = finding.claim
    caveats = [
        escape(text) + (f"<p><i>Counterexample.</i> {escape(shown)}</p>" if shown else "")
        for text, shown in finding.caveats
    ]
    pictures = (
        "".join(f"<figure>{svg}</figure>" for svg in figures_for(claim.id)) if figures else ""
    )
    notes = " · ".join(filter(None, [", ".join(finding.levels), finding.standing]))
    return f"""<details id="{claim.id}"{" open" if finding.failures else ""}>
<summary><span class="verdict {finding.verdict}">{finding.verdict}</span>
<b>{claim.id}</b> <small>{notes}</small></summary>
<div class="formulas">{"".join(map(typeset, claim.formulas))}</div>
<p>{escape(claim.statement)}</p>
{_section("What failed", [f"<pre>{escape(failure)}</pre>" for failure in finding.failures])}
{_section("Assumptions", [*map(escape, claim.assumptions)])}
{_section("Caveats", caveats)}
<div class="figures">{pictures}</div>
{_section("Evidence", [*map(_evidence, finding.evidence)])}
{_section("Definitions", [f"<code>{escape(line)}</code>" for line in finding.definitions])}
</details>"""


def _evidence(evidence: Evidence) -> str:
    level = f'<span class="level">{evidence.level}</span> '
    if not evidence.theorem:
        return level + escape(evidence.detail).replace("\n", "<br>")
    axioms = ", ".join(evidence.axioms) or "none"
    return (
        f"{level}{evidence.theorem}<pre>{escape(evidence.detail)}</pre><small>Axioms: "
        f"{axioms}</small>"
    )


def _section(title: str, items: list[str]) -> str:
    return (
        f"<h3>{title}</h3><ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>" if items else ""
    )


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return f"<dl>{''.join(f'<dt>{name}</dt><dd>{text}</dd>' for name, text in pairs)}</dl>"
