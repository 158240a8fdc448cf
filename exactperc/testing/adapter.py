"""Makes a Python function speak `conform`'s protocol. As a program it takes MODULE:FUNCTION."""

import inspect
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from numbers import Rational
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import exact_text


def arguments(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """A case's inputs as Python's int, float, bool and list."""

    def convert(value: Any) -> Any:
        if isinstance(value, str):
            return float(value) if "." in value else int(value)
        return list(map(convert, value)) if isinstance(value, list) else value

    return {name: convert(value) for name, value in inputs.items() if name != "id"}


def reply(function: Callable[..., Any], request: Mapping[str, Any]) -> dict[str, Any]:
    keywords = arguments(request)
    try:
        with suppress(ValueError):  # Some compiled functions have no signature.
            inspect.signature(function).bind(**keywords)
    except TypeError as error:
        raise InputError(f"the function must take {', '.join(keywords)} by name: {error}") from None
    try:
        return {"id": request["id"], "value": _plain(function(**keywords))}
    except (Exception, SystemExit) as error:
        return {"id": request["id"], "error": f"{type(error).__name__}: {error}"}


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if value is None or isinstance(value, bool | str):
        return value
    return exact_text(value) if isinstance(value, Rational) else float(value)  # type: ignore[arg-type]


def _load(name: str) -> Any:
    module, _, function = name.rpartition(":")
    if not module:
        raise InputError(f"a Python function is named as MODULE:FUNCTION, not {quoted(name)}")
    if module.endswith(".py"):
        sys.path.insert(0, str(Path(module).parent))
        module = Path(module).stem
    try:
        return resolve_name(f"{module}:{function}")
    except Exception as error:
        raise InputError(f"cannot load {quoted(name)}: {error!r}") from None


def _serve(name: str) -> None:
    # Whatever the function prints goes to standard error, and not among the replies.
    with open(os.dup(1), "w", buffering=1) as replies:
        os.dup2(2, 1)
        try:
            function = _load(name)
            for line in sys.stdin:
                print(json.dumps(reply(function, json.loads(line))), file=replies)
        except InputError as error:
            print(json.dumps({"refused": str(error)}), file=replies)


if __name__ == "__main__":
    _serve(sys.argv[1])
