"""An audit as HTML, with the formulas in MathML, which needs no script, font or network."""

from html import escape, unescape
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from exactperc import __version__
from exactperc.auditing.formulas import Formula

if TYPE_CHECKING:
    from exactperc.auditing.report import Audit

_LAYOUT = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "linethickness"}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>exactperc audit: {tally}</title>
<body style="margin:0;background:#fff">
{audit}
</body>
</html>
"""


def page(audit: "Audit") -> str:
    return _PAGE.format(tally=audit.tally, audit=fragment(audit))


def fragment(audit: "Audit") -> str:
    """Its styles reach nothing outside it, so it can stand in a notebook."""
    styles = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    files = "\n".join(
        f"<h2>{escape(file)}</h2>\n" + "\n".join(map(_formula, formulas))
        for file, formulas in groupby(audit.formulas, lambda formula: formula.file)
    )
    return f"""<div class="exactperc-audit"><style>{styles}</style>
<h1>Audit of the formulas</h1>
<p>{audit.tally}.</p>
<p><small>By exactperc {__version__}. Open a formula to see how it was read.</small></p>
{files}
</div>"""


def _formula(formula: Formula) -> str:
    lines = [("source", formula.text), *formula.details]
    pairs = "".join(f"<dt>{label}</dt><dd>{escape(text)}</dd>" for label, text in lines)
    place = f"{f'cell {formula.cell}, ' if formula.cell else ''}line {formula.line}"
    return f"""<details{" open" * (formula.status == "refuted")}>
<summary><span class="status {formula.status}">{formula.status}</span>
<small>{place}</small><span class="formula">{_typeset(formula)}</span></summary>
<dl>{pairs}</dl></details>"""


def _typeset(formula: Formula) -> str:
    try:
        math = convert_to_element(formula.latex, display="block")
    except Exception:  # The library has many errors for what it cannot read, with no common base.
        return f"<code>{escape(formula.text)}</code>"
    for element in math.iter():
        # The library writes entities as text, and would pass on the targets of \href and \style.
        element.text = element.text and unescape(element.text)
        element.attrib = {name: value for name, value in element.items() if name in _LAYOUT}
        if element.tag == "mi" and len(element.text or "") > 1:
            element.set("class", "word")  # so that tanh h has its space
    return tostring(math, encoding="unicode", short_empty_elements=False)
