"""Cuts a file into prose, formulas, headings and the author's instructions."""

from collections.abc import Iterator
from pathlib import Path

from exactperc.auditing import limits
from exactperc.auditing.documents.pieces import Piece
from exactperc.errors import InputError, LimitError, printable
from exactperc.files.documents import parse_json, read_bytes
from exactperc.files.output import AnyPath
from exactperc.files.text import decode


def read_document(path: AnyPath) -> list[Piece]:
    data, name = read_bytes(path, limits.DOCUMENT_BYTES), printable(path)
    if data.startswith((b"%PDF", b"PK\3\4")):
        raise InputError(f"{name} is not Markdown, plain text, LaTeX or a notebook")
    text, suffix = decode(data, name), Path(path).suffix.lower()
    if suffix == ".ipynb":
        return list(_notebook(text, name))
    if suffix in (".tex", ".ltx", ".latex") or text.lstrip().startswith("\\documentclass"):
        from exactperc.auditing.documents import latex

        try:
            return list(latex.pieces(text, Path(path)))
        except RecursionError:
            raise LimitError(f"{name} has braces or environments nested too deeply") from None
    from exactperc.auditing.documents import markdown

    return list(markdown.pieces(text))


def _notebook(text: str, name: str) -> Iterator[Piece]:
    from exactperc.auditing.documents import markdown

    notebook = parse_json(text, name)
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise InputError(f"{name} is not a notebook in format 4: it has no list of cells")
    for number, cell in enumerate(cells, 1):
        source = cell.get("source", "") if isinstance(cell, dict) else None
        if not isinstance(source, str | list) or not all(isinstance(s, str) for s in source):
            raise InputError(f"{name}, cell {number}: its source is not text")
        if cell.get("cell_type") == "markdown":
            content = "".join(source).replace("\r\n", "\n").replace("\0", "") + "\n\n"
            yield from (piece._replace(cell=number) for piece in markdown.pieces(content))
