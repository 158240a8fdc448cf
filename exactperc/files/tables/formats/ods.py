"""What the XML of an .ods workbook says beyond its values. One element can repeat many times."""

import re
from collections.abc import Iterator
from html import unescape

from exactperc.files.tables.formats.workbooks import letters

MIMETYPE = b"application/vnd.oasis.opendocument.spreadsheet"

_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b")
_REPEATS = re.compile(rb"""number-columns-repeated\s*=\s*["']([0-9]+)""")
_SPACES = re.compile(rb"""text:c\s*=\s*["']([0-9]+)""")
_HIDDEN = re.compile(rb"""table:visibility\s*=\s*["'](?:collapse|filter)""")
_UNSAVED = re.compile(rb"<table:table-cell\b(?=[^<>]*?table:formula)(?![^<>]*?value)[^<>]*+>")
_NO_TEXT = re.compile(rb"(?<=/>)|\s*</table:table-cell")
_ERROR = re.compile(
    rb"""<table:table-cell\b(?=[^<>]*?table:formula)([^<>]*+)>(?<!/>)
    (?=\s*<text:p>(?:\#[^<]*[!?]|\#N/?[AV]|Err:[0-9]+)<)""",
    re.VERBOSE,
)


def extent(parts: dict[str, bytes]) -> tuple[int, int]:
    """The area of all sheets, since all are loaded; and that times the longest cell."""
    xml, area = parts["content.xml"], 0
    for _, table in _tables(xml):
        filled = [(rows, row) for rows, row in _spans(table, b"row") if _end_of_values(row)]
        widths = (_width(row[: _end_of_values(row)]) for _, row in filled)
        area += max(widths) * filled[-1][0][-1] if filled else 0
    spaces = sum(map(int, _SPACES.findall(xml)))
    if b"-repeated" not in xml:
        return area, spaces
    longest = max(
        map(len, re.findall(rb"<text:p\b.*?(?:</table:table-cell|\Z)", xml, re.DOTALL)), default=0
    )
    return area, area * longest + spaces


def without_errors(xml: bytes) -> bytes:
    """Some programs save an error as the number 0, and show it only in the cell's text."""

    def as_text(cell: re.Match[bytes]) -> bytes:
        repeats = b"".join(
            b' table:number-columns-repeated="%s"' % n for n in _REPEATS.findall(cell[1])
        )
        return b'<table:table-cell office:value-type="string"%s>' % repeats

    return _ERROR.sub(as_text, xml) if b"table:formula" in xml else xml


def inspect(parts: dict[str, bytes], name: str) -> tuple[list[range], list[range], str | None]:
    """A sheet's hidden rows and columns, and a formula that was never calculated."""
    table = dict(_tables(parts["content.xml"]))[name]
    rows, columns = (
        [span for span, xml in _spans(table, kind) if _HIDDEN.search(xml.partition(b">")[0])]
        if _HIDDEN.search(table)
        else []
        for kind in (b"row", b"column")
    )
    for span, row in _spans(table, b"row") if b"table:formula" in table else ():
        for cell in _UNSAVED.finditer(row):
            if _NO_TEXT.match(row, cell.end()):
                return rows, columns, f"{letters(_width(row[: cell.start()]) + 1)}{span[0]}"
    return rows, columns, None


def _tables(xml: bytes) -> Iterator[tuple[str, bytes]]:
    for table in re.split(rb"<table:table\s", xml)[1:]:
        name = re.search(rb"""table:name\s*=\s*(["'])(.*?)\1""", table)
        yield unescape(name[2].decode()) if name else "", table.rpartition(b"</table:table>")[0]


def _spans(table: bytes, kind: bytes) -> Iterator[tuple[range, bytes]]:
    """Each row or column element, with the numbers from 1 that it stands for."""
    repeated, start = re.compile(rb"""[^>]*?number-%ss-repeated\s*=\s*["']([0-9]+)""" % kind), 1
    for xml in re.split(rb"<table:table-%s(?=[\s/>])" % kind, table)[1:]:
        count = max(int(match[1]), 1) if (match := repeated.match(xml)) else 1
        yield range(start, start := start + count), xml


def _end_of_values(row: bytes) -> int:
    """Past the tag of the last cell that has a value; 0 if none has."""
    last = max(row.rfind(b"value"), row.rfind(b"table:formula"))
    return 0 if last < 0 else row.find(b">", last) + 1


def _width(xml: bytes) -> int:
    return len(_CELL.findall(xml)) + sum(int(count) - 1 for count in _REPEATS.findall(xml))
