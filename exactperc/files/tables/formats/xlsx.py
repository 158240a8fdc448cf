"""What the XML of an .xlsx workbook says beyond its values."""

import posixpath
import re
from collections import defaultdict
from xml.etree import ElementTree

_FILLED_CELL = rb"""\br\s*=\s*["']\$?%s["'][^<>/]*+>"""
_COLUMN = re.compile(_FILLED_CELL % rb"([A-Za-z]++)\$?[0-9]++")
_ROW = re.compile(_FILLED_CELL % rb"[A-Za-z]*+\$?([0-9]++)")
_TRUE = rb"""\s*=\s*["'](?:1|true)["']"""
_HIDDEN = re.compile(rb"<(?:\w++:)?(row|col)(\s[^<>]*?\bhidden%s[^<>]*+)>" % _TRUE)
_FORMULA_CELL = re.compile(
    rb"""<(?:\w++:)?c\b([^<>]*+)>\s*+
    <(?:\w++:)?f\b[^<>]*+> (?:(?<=/>) | [^<]*+</[^<>]*+>)\s*+
    (?:<(?:\w++:)?(?:v|is>\s*+<(?:\w++:)?t)\b[^<>]*+>([^<]*+))?""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(rb"""\b(\w++)\s*+=\s*+["']([^"']*+)""")


def extent(parts: dict[str, bytes]) -> tuple[int, int]:
    """The largest sheet's area; and the longest shared text, times the cells that share one."""
    sheets = [xml for xml in parts.values() if b"sheetData" in xml]
    uses = sum(xml.count(b't="s"') + xml.count(b"t='s'") for xml in sheets)
    shared = (xml for name, xml in parts.items() if name.lower().endswith("sharedstrings.xml"))
    longest = max((len(text) for xml in shared for text in xml.split(b"si>")), default=0)
    return max(map(_area, sheets), default=0), longest * uses


def inspect(parts: dict[str, bytes], name: str) -> tuple[list[range], list[range], str | None]:
    """A sheet's hidden rows and columns, and a formula that was never calculated."""
    xml = _part(parts, name)
    hidden: dict[bytes, list[range]] = {b"row": [], b"col": []}
    for kind, text in _HIDDEN.findall(xml) if b"hidden" in xml else ():
        given = dict(_ATTRIBUTE.findall(text))
        first = given.get(b"min", given.get(b"r", b"0"))
        hidden[kind].append(range(int(first), int(given.get(b"max", first)) + 1))
    recalculates = re.search(b"fullCalcOnLoad" + _TRUE, parts["xl/workbook.xml"]) is not None
    return hidden[b"row"], hidden[b"col"], _unsaved(xml, recalculates)


def _unsaved(xml: bytes, recalculates: bool) -> str | None:
    """Programs that cannot calculate leave no value, or else 0 and a request to recalculate."""
    if not re.search(rb"f[\s/>](?<=[<:]f.)", xml):
        return None
    columns = defaultdict(list)
    for text, value in _FORMULA_CELL.findall(xml):
        given = dict(_ATTRIBUTE.findall(text))
        cell: str = given.get(b"r", b"?").decode("ascii", "replace")
        if not value.strip() and given.get(b"t") != b"str":  # Empty text is a value.
            return cell
        columns[cell.rstrip("0123456789")].append((cell, value in (b"", b"0")))
    blank = (cells[0][0] for cells in columns.values() if all(is_zero for _, is_zero in cells))
    return next(blank, None) if recalculates else None


def _part(parts: dict[str, bytes], name: str) -> bytes:
    """The workbook gives each sheet an id, and its relationships give each id a path."""
    folded = {path.lower().replace("\\", "/"): part for path, part in parts.items()}
    sheets = ElementTree.fromstring(parts["xl/workbook.xml"]).iterfind(".//{*}sheet")
    (sheet, *_) = [each for each in sheets if each.get("name") == name]
    ids = [value for key, value in sheet.items() if key.endswith("}id")]
    links = ElementTree.fromstring(folded["xl/_rels/workbook.xml.rels"])
    (target, *_) = [link.get("Target", "") for link in links if link.get("Id") in ids]
    path = target if target.startswith(("/", "xl/")) else f"xl/{target}"
    return folded[posixpath.normpath(path).lstrip("/").lower()]


def _area(xml: bytes) -> int:
    """From A1 to the furthest row and column in use."""
    height = width = 0
    for start in range(0, len(xml), 2**22):
        span = start, start + 2**22 + 2**10
        for digits in set(_ROW.findall(xml, *span)):
            height = max(height, int(digits))
        for letters in set(_COLUMN.findall(xml, *span)):
            places = enumerate(reversed(letters.upper()[:8]))
            width = max(width, sum((letter - 64) * 26**k for k, letter in places))
    return height * width
