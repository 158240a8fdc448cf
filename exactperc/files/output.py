"""Writing a file so that it appears whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from shutil import copymode

from exactperc.errors import InputError, printable

AnyPath = str | os.PathLike[str]


@contextmanager
def atomic_path(path: AnyPath) -> Iterator[Path]:
    """A scratch path, with the same suffix, that replaces `path` if the block ends well."""
    target, failure = Path(os.path.realpath(path)), f"cannot write {printable(path)}"
    try:
        if os.path.lexists(target) and not target.is_file():
            raise InputError(f"{failure}: it is not a regular file")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{failure}: it is read-only")
        scratch = target.with_name(f".{token_hex(8)}{target.suffix}")
        scratch.touch(exist_ok=False)
        try:
            if target.exists():
                copymode(target, scratch)
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{failure}: {error.strerror}") from None


def write_text(path: AnyPath, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: AnyPath, document: object, *, indent: int | None = None) -> None:
    write_text(path, json.dumps(document, indent=indent, allow_nan=False) + "\n")
