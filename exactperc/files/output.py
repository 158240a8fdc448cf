"""Writing a file so that it appears whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from shutil import copymode

from exactperc.errors import InputError

AnyPath = str | os.PathLike[str]


@contextmanager
def atomic_path(path: AnyPath) -> Iterator[Path]:
    """A scratch path, with the same suffix, that replaces `path` if the block ends well."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    scratch = target.with_name(f".{token_hex(8)}{target.suffix}")
    try:
        scratch.touch(exist_ok=False)
        try:
            if target.exists():
                copymode(target, scratch)
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: AnyPath, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: AnyPath, document: object, *, indent: int | None = None) -> None:
    write_text(path, json.dumps(document, indent=indent, allow_nan=False) + "\n")
