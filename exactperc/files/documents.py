"""Reading a file's bytes, and JSON with its decimals kept exact."""

import io
import json
import os
import sys
from collections import Counter
from contextlib import nullcontext
from decimal import Decimal, InvalidOperation
from itertools import chain
from typing import Any

from flint import fmpz

from exactperc import limits
from exactperc.errors import InputError, LimitError, printable, quoted
from exactperc.files.output import AnyPath


def read_bytes(path: AnyPath, limit: int) -> bytes:
    """The whole of a file, or of standard input for `-`, if it is no longer than `limit`."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"path must be the name of a file, not {quoted(path)}")
    if path == "-" and sys.stdin is None:
        raise InputError("cannot read standard input: it is closed")
    data = io.BytesIO()
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream:
            size = 0 if path == "-" else os.path.getsize(path)
            # In pieces, since `read` reserves all that it is asked for, and a pipe has no size.
            while max(size, data.tell()) <= limit and (piece := stream.read(2**20)):
                data.write(piece)
    except OSError as error:
        raise InputError(f"cannot read {printable(path)}: {error.strerror}") from None
    if max(size, data.tell()) > limit:
        raise LimitError(f"{printable(path)} is longer than the limit of {limit:,} bytes")
    return data.getvalue()


def read_json(path: AnyPath) -> Any:
    return parse_json(read_bytes(path, limits.JSON_BYTES), printable(path))


def parse_json(data: bytes | str, name: str) -> Any:
    """Parse JSON. A number with a point or an exponent becomes a Decimal."""
    too_deep = LimitError(f"{name} is nested past the limit of {limits.JSON_DEPTH} levels")

    def integer(text: str) -> int:
        if len(text) < sys.int_info.str_digits_check_threshold:  # Python may refuse longer ones.
            return int(text)
        limits.require_within(len(text), limits.NUMBER_LENGTH, f"the length of a number in {name}")
        return int(fmpz(text))

    try:
        document = json.loads(
            data, parse_int=integer, parse_float=Decimal, object_pairs_hook=_distinct_keys
        )
    except LimitError:
        raise
    except RecursionError:
        raise too_deep from None
    except InvalidOperation:
        raise LimitError(f"{name} has an exponent past the limit of {limits.EXPONENT:,}") from None
    except ValueError as error:
        raise InputError(f"{name} is not usable JSON: {error}") from None
    level = [document]
    for _ in range(limits.JSON_DEPTH):
        members = chain.from_iterable(
            node.values() if type(node) is dict else node
            for node in level
            if type(node) in (dict, list)
        )
        level = [member for member in members if type(member) in (dict, list)]
    if level:
        raise too_deep
    return document


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(key)} appears twice in one object")
    return members
