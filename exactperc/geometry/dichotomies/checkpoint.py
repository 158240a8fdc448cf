"""The file from which a count resumes.

Its first line is JSON: the format, a hash of the points, and a hash of the rest of the file. Each
further line is the name of a section, a tab, and JSON. Every write replaces the file whole.
"""

import json
import os
from collections.abc import Callable
from hashlib import sha256
from time import monotonic
from typing import Any

from flint import fmpz

from exactperc import limits
from exactperc.errors import InputError, printable, quoted
from exactperc.exact.points import Points
from exactperc.files.documents import read_bytes
from exactperc.files.output import AnyPath, atomic_path

FORMAT, VERSION = "exactperc-checkpoint", 1
# Writes are this many seconds apart: as near the first as keeps them to a twentieth of the time.
SOONEST, LATEST = 1.0, 30.0


class Checkpoint:
    """With no path it keeps nothing. A file that is not a checkpoint of `vectors` is refused."""

    def __init__(self, path: AnyPath | None, vectors: Points) -> None:
        self.path, self._due = path, monotonic()
        self._sections: dict[bytes, bytes] = {}
        if path is None:
            return
        if not isinstance(path, str | os.PathLike) or path in ("", "-") or "\0" in str(path):
            raise InputError(f"checkpoint must be the name of a file, not {quoted(path)}")
        self._points = digest([vectors.shape, vectors.texts()])
        if os.path.lexists(path):
            self._load(path)
        self.write()  # A path that cannot be written is refused before the work.

    def read(self, name: str) -> Any:
        """A section, or None."""
        return json.loads(self._sections.get(name.encode(), b"null"))

    def is_due(self) -> bool:
        return self.path is not None and monotonic() >= self._due

    def write(self, **sections: Callable[[], Any]) -> None:
        """Replace these sections with what their functions return, and keep the others."""
        if self.path is None:
            return
        start = monotonic()
        for name, content in sections.items():
            self._sections[name.encode()] = json.dumps(content(), separators=(",", ":")).encode()
        body = b"".join(b"%s\t%s\n" % section for section in self._sections.items())
        head = {"format": FORMAT, "version": VERSION, "points": self._points}
        with atomic_path(self.path) as scratch, scratch.open("wb") as stream:
            stream.write(json.dumps(head | {"sha256": sha256(body).hexdigest()}).encode() + b"\n")
            stream.write(body)
            stream.flush()
            os.fsync(stream.fileno())  # So that it outlives the machine too.
        self._due = monotonic() + min(max(20 * (monotonic() - start), SOONEST), LATEST)

    def _load(self, path: AnyPath) -> None:
        name, mend = printable(path), "name another file, or delete this one to start afresh"
        if not os.path.isfile(path):
            raise InputError(f"the checkpoint {name} is not a regular file")
        line, _, body = read_bytes(path, 4 * limits.JSON_BYTES).partition(b"\n")
        try:
            head = json.loads(line[:1000])
            kind, version, points, checksum = (
                head[k] for k in ("format", "version", "points", "sha256")
            )
        except (ValueError, TypeError, KeyError, RecursionError):
            kind = None
        if kind != FORMAT:
            raise InputError(f"{name} is not a checkpoint, or is damaged: {mend}")
        if version != VERSION:
            raise InputError(f"the checkpoint {name} has the unknown version {quoted(version)}")
        if checksum != sha256(body).hexdigest():
            raise InputError(f"the checkpoint {name} is damaged: {mend}")
        if points != self._points:
            raise InputError(
                f"the checkpoint {name} is of other points, or another bias or degree: {mend}"
            )
        for section in body.splitlines():
            title, _, self._sections[title] = section.partition(b"\t")


def digest(content: Any) -> str:
    return sha256(json.dumps(content).encode()).hexdigest()


def read_integer(text: str) -> int:
    """Integers are saved as text, since Python's own conversion stops at 4,300 digits."""
    return int(fmpz(text))
