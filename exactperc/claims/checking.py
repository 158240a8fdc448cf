"""`check`: replays a proof file or a certificate, and says what it establishes."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from exactperc import limits
from exactperc.errors import InputError, LimitError
from exactperc.files.documents import parse_json, read_bytes
from exactperc.files.output import AnyPath
from exactperc.kernel.certificates import check_certificate
from exactperc.kernel.reading import TooLarge
from exactperc.kernel.rejection import Rejected
from exactperc.results import Result

# From a checked certificate, which tells how to read the table, to its points and labels.
Table = Callable[[dict[str, Any]], tuple[Any, Any]]


@dataclass(frozen=True)
class Checked(Result):
    """`establishes` lists what the file shows. If it is not `ok`, `reason` says why."""

    file: str
    kind: str  # "proof" or "certificate"
    establishes: list[str] = field(default_factory=list)
    reason: str | None = None

    @property
    def ok(self) -> bool:
        return self.reason is None

    def __bool__(self) -> bool:
        return self.ok

    def json_fields(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}

    def text_lines(self) -> dict[str, str]:
        if self.reason:
            return {"file": self.file, "rejected": self.reason}
        return {
            "file": self.file,
            "proved" if self.kind == "proof" else "certified": "\n".join(self.establishes),
        }


def check(
    source: AnyPath | dict[str, Any],
    X: Any = None,
    y: Any = None,
    *,
    positive: Any = None,
    degree: Any = 1,
    **reading: Any,
) -> Checked:
    """Check a proof file, a certificate file, or a certificate as a dict.

    With `X` and `y`, a certificate must also be about those points and labels. They are read as by
    `separate`, with its options `degree`, `categorical`, `drop_missing` and `fractions`.
    """

    def table(document: dict[str, Any]) -> tuple[Any, Any]:
        from exactperc.geometry.separation.result import design_table

        read = design_table(X, y, bias=document["bias"], degree=degree, **reading)
        return read.points, read.labels

    return check_against(source, None if X is None else table, positive)


def check_against(source: AnyPath | dict[str, Any], table: Table | None, positive: Any) -> Checked:
    if isinstance(source, dict):
        return _certificate("the certificate", source, table, positive)
    data = read_bytes(source, limits.JSON_BYTES)
    # No proof file starts with a bracket. The other bytes are blanks and byte-order marks.
    if data[:4096].lstrip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff")[:1] in (b"{", b"["):
        return _certificate(str(source), parse_json(data, str(source)), table, positive)
    if table:
        raise InputError(f"{source} is not a certificate, so it cannot be checked against a table")
    return _proof(Path(source), data)


def _certificate(name: str, document: Any, table: Table | None, positive: Any) -> Checked:
    try:
        establishes = [check_certificate(document)]
        if table:
            from exactperc.geometry.certificates import require_about

            establishes.append(require_about(document, *table(document), positive=positive))
    except TooLarge as error:
        raise LimitError(f"{name}: {error}") from None
    except Rejected as error:
        return Checked(name, "certificate", reason=str(error))
    return Checked(name, "certificate", establishes)


def _proof(path: Path, data: bytes) -> Checked:
    from exactperc.claims.proof_files import established

    try:
        return Checked(str(path), "proof", established(path, data))
    except Rejected as error:
        return Checked(str(path), "proof", reason=str(error))
