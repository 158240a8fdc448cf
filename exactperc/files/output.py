"""Writing a file so that it appears whole or not at all."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from shutil import copymode

from exactperc.errors import InputError, printable
from exactperc.files.cleanup import cleaning_up

AnyPath = str | os.PathLike[str]


@contextmanager
def atomic_path(path: AnyPath) -> Iterator[Path]:
    """A scratch path, with the same suffix, that replaces `path` if the block ends well."""
    target, failure = Path(os.path.realpath(path)), f"cannot write {printable(path)}"
    scratch = target.parent / f".{token_hex(8)}{target.suffix}"
    try:
        if os.path.lexists(target) and not target.is_file():
            raise InputError(f"{failure}: it is not a regular file")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{failure}: it is read-only")
        with cleaning_up(lambda: scratch.unlink(missing_ok=True)):
            scratch.touch(exist_ok=False)
            if target.exists():
                copymode(target, scratch)
            yield scratch
            scratch.replace(target)
    except OSError as error:
        if not is_failed_write(error) and str(error.filename) not in (str(target), str(scratch)):
            raise  # The block can fail for reasons of its own, such as a lost connection.
        raise InputError(f"{failure}: {error.strerror}") from None


def is_failed_write(error: OSError) -> bool:
    """Whether a full or faulty disk refused data. Such an error names no file."""
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)


def write_text(path: AnyPath, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: AnyPath, document: object, *, indent: int | None = None) -> None:
    write_text(path, json.dumps(document, indent=indent, allow_nan=False) + "\n")
