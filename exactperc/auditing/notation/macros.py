"""Splits LaTeX into its smallest units, and writes out the author's macros. Nothing is run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from exactperc.auditing import limits
from exactperc.auditing.limits import Unread

_UNIT = re.compile(r"\\[A-Za-z]+|\\.|%[^\n]*|#\d|&(?:lt|gt|amp);|\s+|.", re.DOTALL)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}
_DEFINER = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|Declare(?:MathOperator|RobustCommand|PairedDelimiter)"
    r"|g?def|let)(?![A-Za-z])"
)


class Unit(NamedTuple):
    """A command or one character, and where it stands in its formula."""

    text: str
    start: int
    end: int


class Macro(NamedTuple):
    body: list[Unit]
    parameters: int = 0
    default: list[Unit] | None = None  # of an optional first argument


class Units:
    """The units that are still to be read, the next one last."""

    def __init__(self, units: list[Unit]) -> None:
        self.rest = units[::-1]
        self.end = 0  # of the last one taken

    def peek(self) -> str:
        while self.rest and self.rest[-1].text.isspace():
            self.rest.pop()
        return self.rest[-1].text if self.rest else ""

    def take(self) -> Unit:
        if not self.rest:
            raise Unread("it ends in the middle of a command or a group")
        self.end = self.rest[-1].end
        return self.rest.pop()

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def argument(self) -> list[Unit]:
        return self._until("}") if self.accept("{") else [self.take()]

    def option(self) -> list[Unit] | None:
        return self._until("]") if self.accept("[") else None

    def _until(self, closing: str) -> list[Unit]:
        inside, depth = [], 0
        while (unit := self.take()).text != closing or depth:
            depth += (unit.text == "{") - (unit.text == "}")
            inside.append(unit)
        return inside


def split(text: str, start: int = 0, end: int | None = None) -> list[Unit]:
    units = []
    for found in _UNIT.finditer(text, start, len(text) if end is None else end):
        if found[0][0] != "%":
            units.append(Unit(_ENTITIES.get(found[0], found[0]), *found.span()))
    return units


def joined(units: list[Unit]) -> str:
    return "".join(unit.text for unit in units)


def definitions(text: str) -> Iterator[tuple[int, int]]:
    """Where each definition of a macro starts and ends."""
    position = 0
    while found := _DEFINER.search(text, position):
        position = found.end()
        for length in (200, limits.MACRO_LENGTH):  # Most are short, and splitting takes time.
            units = Units(split(text, found.end(), found.end() + length))
            try:
                _definition(found[0], units)
            except Unread:
                continue
            position = units.end
            yield found.start(), position
            break


def _definition(definer: str, units: Units) -> tuple[str, Macro]:
    units.accept("*")
    name = joined(units.argument()).strip()
    if definer == r"\let":
        units.accept("=")
        return name, Macro(units.argument())
    if definer == r"\DeclareMathOperator":
        return name, Macro([*split(r"\operatorname{"), *units.argument(), *split("}")])
    if definer == r"\DeclarePairedDelimiter":
        return name, Macro([*units.argument(), *split("#1"), *units.argument()], 1)
    if definer.endswith("def"):
        count = 0
        while units.accept(f"#{count + 1}"):
            count += 1
        if units.peek() != "{":
            raise Unread("a macro with delimited arguments is not read")
        return name, Macro(units.argument(), count)
    digit, default = joined(units.option() or []).strip(), units.option()
    return name, Macro(units.argument(), int(digit) if re.fullmatch("[0-9]", digit) else 0, default)


class Macros:
    def __init__(self) -> None:
        self._known: dict[str, Macro] = {}

    def expand(self, text: str) -> list[Unit]:
        """The units of a formula, with macros written out. Those that it defines are learnt."""
        units, done, produced = Units(split(text)), [], 0
        while units.rest:
            unit = units.take()
            if _DEFINER.fullmatch(unit.text):
                name, macro = _definition(unit.text, units)
                if unit.text == r"\let":  # which copies the present meaning
                    macro = self._known.get(joined(macro.body), macro)
                if joined(macro.body) != name:
                    self._known[name] = macro
            elif unit.text in self._known:
                body = _applied(self._known[unit.text], unit, units)
                produced += len(body) + 1
                if produced > limits.MACRO_TOKENS:
                    raise Unread(f"its macros expand past the limit of {limits.MACRO_TOKENS:,}")
                units.rest += reversed(body)
            else:
                done.append(unit)
        return done


def _applied(macro: Macro, call: Unit, units: Units) -> list[Unit]:
    arguments = []
    if macro.parameters:
        units.accept("*")
    if macro.default is not None:
        arguments.append(units.option() or macro.default)
    while len(arguments) < macro.parameters:
        arguments.append(units.argument())
    slots = {f"#{place}": argument for place, argument in enumerate(arguments, 1)}
    end = max(call.end, units.end) if arguments else call.end
    body: list[Unit] = []
    for unit in macro.body:
        body += (Unit(part.text, call.start, end) for part in slots.get(unit.text, [unit]))
        if len(body) > limits.MACRO_TOKENS:
            break
    return body
