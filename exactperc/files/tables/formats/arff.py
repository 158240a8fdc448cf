"""Weka's ARFF, dense or sparse. The readers of SciPy and liac-arff round numbers to doubles."""

import re
from collections.abc import Iterator
from itertools import islice

from exactperc.errors import InputError, quoted
from exactperc.exact.points.frames import require_size
from exactperc.files.tables.body import Cells
from exactperc.files.tables.shape import HEAD_ROWS
from exactperc.files.tables.spelling import POINT
from exactperc.files.tables.text import Block, Cursor, cut, ragged, to_block

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_BARE = r"""[^\s,{}%'"][^\s,{}%]*+"""
_TOKEN = re.compile(rf"{_QUOTED}|{_BARE}|%.*|[^\s,]")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_TYPES = {"numeric", "real", "integer", "string", "date"}
_BLOCK_CELLS = 2**16


def is_arff(text: str) -> bool:
    return re.match(r"(?:\s++|%.*+)*+@relation\s", text, re.IGNORECASE) is not None


def read_arff(text: str) -> Cells:
    cursor, names, levels = Cursor(text), list[str](), dict[int, list[str]]()
    for line in cursor.lines():
        keyword, *rest = _tokens(line) or ["@relation"]
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@relation":
            continue
        if keyword.lower() != "@attribute" or len(rest) < 2:
            raise InputError(f"line {cursor.line - 1}, {quoted(line.strip())}, is not valid ARFF")
        names.append(_unquoted(rest[0]))
        if rest[1] == "{" and rest[-1] == "}" and len(rest) > 3:
            levels[len(names) - 1] = list(dict.fromkeys(map(_unquoted, rest[2:-1])))
        elif rest[1].lower() not in _TYPES:
            raise InputError(
                f"line {cursor.line - 1}: the ARFF type {quoted(' '.join(rest[1:]))} cannot be "
                "read; only numeric, nominal, string and date attributes can"
            )
    if not names:
        raise InputError("it has no ARFF attributes")
    start, first_line = cursor.start, cursor.line
    require_size(text.count("\n", start), width := len(names))
    # In a sparse row, a value that is not given is 0, or else the first that was declared.
    zeros = [levels[j][0] if j in levels else "0" for j in range(len(names))]

    def blocks() -> Iterator[Block]:
        for stretch, line in Cursor(text, start, first_line).stretches():
            is_plain = not any(mark in stretch for mark in "{%'\"")
            if is_plain and (block := cut(stretch, ",", width, width, line)):
                yield block
                continue
            rows = _rows(Cursor(stretch, line=line), zeros)
            while part := list(islice(rows, _BLOCK_CELLS // width + 1)):
                yield to_block([cells for _, cells in part], [n for n, _ in part], width)

    head = [cells for _, cells in islice(_rows(cursor, zeros), HEAD_ROWS)]
    return Cells(names, head, blocks, decimal=POINT, levels=levels)


def _rows(cursor: Cursor, zeros: list[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(cursor.lines(), cursor.line):
        if cells := _row(line, number, zeros):
            yield number, cells


def _row(line: str, number: int, zeros: list[str]) -> list[str]:
    tokens = _tokens(line)
    if "{" in tokens[1:]:
        raise InputError(f"line {number} gives its row a weight, which has no meaning here")
    if tokens[:1] == ["{"]:
        return _sparse(tokens, number, zeros)
    if tokens and len(tokens) != len(zeros):
        raise ragged(number, tokens, len(zeros))
    return list(map(_unquoted, tokens))


def _sparse(tokens: list[str], number: int, zeros: list[str]) -> list[str]:
    places, values, cells = tokens[1:-1:2], tokens[2:-1:2], list(zeros)
    numbers = [int(place) for place in places if re.fullmatch("[0-9]{1,9}", place)]
    is_paired = tokens[-1] == "}" and len(set(numbers)) == len(places) == len(values)
    if not is_paired or max(numbers, default=0) >= len(cells):
        raise InputError(
            f"line {number} must be {{place value, ...}}, with distinct places from 0 to "
            f"{len(cells) - 1:,}"
        )
    for j, value in zip(numbers, values, strict=True):
        cells[j] = _unquoted(value)
    return cells


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1]).strip()
