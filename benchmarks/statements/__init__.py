"""Statements from the literature, true and false, on which `claim` and its peers are scored."""

import ast
import json
import re
from pathlib import Path

SETS = {name: Path(__file__).with_name(f"{name}.jsonl") for name in ("practice", "held-aside")}


def load(name: str) -> list[dict]:
    """One of the two sets, or any file with the same fields."""
    return [json.loads(line) for line in SETS.get(name, Path(name)).read_text().splitlines()]


def tree(text: str) -> ast.expr:
    """The sets keep to Python's syntax, so that nothing here rests on the parser under test.

    `x ~= 0.64` is read as |x - 0.6425| <= 0.0075, which allows rounding and cutting off.
    """
    if "~=" in text:
        left, decimal = text.split("~=")
        unit = f"10**-{len(decimal.partition('.')[2])}"
        text = f"abs({left} - {decimal} - {unit}/4) <= 3*{unit}/4"
    text = re.sub(r"for (\w+) in (\w+)\.\.(\w+): (.*)", _every, text)
    return ast.parse(text.replace("^", "**"), mode="eval").body


def _every(match: re.Match) -> str:
    return f"All({ast.unparse(tree(match[4]))}, ({match[1]}, {match[2]}, {match[3]}))"
