"""The report as HTML: verdicts first, each of which opens to its evidence."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from pathlib import Path

from exactperc import __version__
from exactperc.claims import theorems
from exactperc.claims.findings import Evidence, Finding, axioms_of, introduction, tally
from exactperc.claims.page.typesetting import Typesetter
from exactperc.kernel.logic.abbreviations import Abbreviations
from exactperc.kernel.logic.printing import Printer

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
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src {allowed}">
<title>exactperc: {tally}</title>
<script>{script}</script>
<body style="margin:0;background:#fff">
{report}
</body>
</html>
"""
_IN_FULL = Typesetter(Printer(Abbreviations()))


def page(findings: list[Finding]) -> str:
    from exactperc.plots.animation import SCRIPT_SOURCE

    script = _beside("links.js")
    allowed = f"{SCRIPT_SOURCE} 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
    report = fragment(findings, figures=True)
    return _PAGE.format(tally=tally(findings), allowed=allowed, script=script, report=report)


def fragment(findings: list[Finding], *, figures: bool) -> str:
    """Its styles reach nothing outside it, so it can stand in a notebook."""
    pictures, index = [""] * len(findings), ""
    if figures:
        from exactperc.claims.page.gallery import Gallery

        gallery = Gallery([finding.claim for finding in findings])
        pictures, index = [gallery.shown_with(f.claim) for f in findings], gallery.index()
    axioms = _pairs((name, _IN_FULL.statement(law)) for name, law in axioms_of(findings).items())
    notes = "".join(f"<p>{escape(text)}</p>" for text in introduction(findings))
    claims = "\n".join(map(_claim, findings, pictures))
    return f"""<div class="exactperc"><style>{_beside("report.css")}</style>
<h1>The mathematics of the perceptron</h1>
<p class="tally">{tally(findings)} by exactperc {__version__}. {_standings(findings)}</p>
{_verdicts_in_print(findings)}
<div class="notation">{notes}</div>
{claims}
{index}
<h2>Levels of evidence</h2>{_pairs(_LEVELS.items())}
<details id="axioms"><summary><b>The axioms used</b></summary>{axioms}</details>
</div>"""


def _beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _standings(findings: list[Finding]) -> str:
    verified = [finding for finding in findings if not finding.failures]
    needing = sum(finding.needs_caveat for finding in verified)
    holding = len(verified) - needing
    meaning = ": the usual wording is false without it, and a checked counterexample shows why"
    return (
        f"<b>{holding} {'holds' if holding == 1 else 'hold'} as stated</b>, and "
        f"<b>{needing} {'needs its' if needing == 1 else 'need their'} caveat</b>"
        f"{meaning if needing else ''}."
    )


def _badge(finding: Finding) -> str:
    looks = finding.verdict + " caveat" * (finding.needs_caveat and not finding.failures)
    return f'<span class="verdict {looks}">{finding.standing or finding.verdict}</span>'


def _verdicts_in_print(findings: list[Finding]) -> str:
    """On paper every claim is open, so the verdicts would not stand together."""
    rows = "".join(
        f"<tr><td>{escape(f.claim.title)}</td><td>{f.verdict}</td><td>{f.level or ''}</td>"
        f"<td>{f.standing}</td></tr>"
        for f in findings
    )
    return f'<table class="in-print">{rows}</table>'


def _claim(finding: Finding, pictures: str) -> str:
    claim = finding.claim
    caveats = [
        f"{escape(text)}<p><i>Counterexample.</i> {escape(shown)}</p>"
        for text, shown in finding.caveats
        if shown
    ]
    definitions = [
        *map(_IN_FULL.statement, theorems.defining_equations(finding.theorems)),
        *(
            Typesetter(m.printer).meaning(m.name, m.binder)
            for m in theorems.meanings(finding.theorems)
        ),
    ]
    return f"""<details id="{claim.id}"{" open" if finding.failures else ""}>
<summary><b>{escape(claim.title)}</b> {_badge(finding)}
<small>{finding.level or ""}</small></summary>
<p>{escape(claim.statement)} <a class="link" href="#{claim.id}">{claim.id}</a></p>
{_section("What failed", [f"<pre>{escape(failure)}</pre>" for failure in finding.failures])}
{_section("Caveats", caveats)}
{_section("Assumptions", [*map(escape, claim.assumptions)])}
{pictures}
{_section("Evidence", [*map(_evidence, finding.evidence)])}
{_section("Definitions", [f'<div class="formula">{line}</div>' for line in definitions])}
{_section("Remarks", [escape(text) for text, shown in finding.caveats if not shown])}
</details>"""


def _evidence(evidence: Evidence) -> str:
    level = f'<span class="level">{evidence.level}</span> '
    if not evidence.stated:
        return level + escape(evidence.detail).replace("\n", "<br>")
    theorem = Typesetter(evidence.stated.printer).statement(evidence.stated.theorem.formula)
    return (
        f"{level}<small>{evidence.theorem}</small>"
        f'<div class="formula" title="{escape(evidence.stated.text)}">{theorem}</div>'
    )


def _section(title: str, items: list[str]) -> str:
    return (
        f"<h3>{title}</h3><ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>" if items else ""
    )


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    entries = (f'<dt>{name}</dt><dd class="formula">{text}</dd>' for name, text in pairs)
    return f"<dl>{''.join(entries)}</dl>"
