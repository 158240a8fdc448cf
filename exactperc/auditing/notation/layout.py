"""Where one statement ends and the next begins, within a formula."""

from collections.abc import Iterator

from exactperc.auditing.notation.tokens import Token, Tokens, flattened, outside_brackets, separated
from exactperc.auditing.notation.vocabulary import CLOSING, OPENING, OPERATORS, RELATIONS

_SPOKEN = {r"\implies": " so ", r"\iff": " iff ", r"\forall": " for all ", r"\exists": " for some "}
_SPOKEN |= {r"\land": " and ", r"\wedge": " and ", r"\lor": " or ", r"\pmod": " modulo "}
_SPOKEN |= {r"\mod": " modulo ", r"\bmod": " modulo ", r"\because": " since ", ":": ": "}
_SPOKEN |= {",": ", ", ";": "; ", ".": ". ", "?": "? "}
_LAYOUT = (r"\\", r"\quad", "&")
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def unwrapped(tokens: list[Token]) -> list[Token]:
    """A whole formula may stand in brackets, as (n > 0) does."""
    is_wrapped = tokens and tokens[0].text == "(" and not any(outside_brackets(tokens))
    if is_wrapped and any(token.text in RELATIONS for _, token in outside_brackets(tokens[1:-1])):
        return tokens[1:-1]
    return tokens


def parts(tokens: list[Token]) -> Iterator[Tokens | str]:
    """Cuts a formula at its words, its punctuation, and layout that parts two statements."""
    depth = 0
    clause: list[Token] = []
    layout: list[str] = []
    for place, token in enumerate(tokens):
        if token.text in _LAYOUT:
            layout.append(token.text)
            continue
        spoken = token.text if token.kind == "prose" else _SPOKEN.get(token.text)
        if spoken and _is_within_a_number(clause, tokens[place : place + 2]):
            spoken = None
        if token.text == r"\to" and any(part.text == "=" for part in clause):
            following = separated(tokens[place:], r"\\", ",")[0]
            spoken = " so " if separated(following, "=")[1:] else None  # an arrow between equations
        is_outside = not depth
        depth = max(depth + (token.text in OPENING) - (token.text in CLOSING), 0)
        if is_outside and (spoken or (layout and _ends(clause, layout, tokens[place:]))):
            if clause:
                yield from _by_cases(unwrapped(clause))
            clause = []
            yield "\n" if r"\\" in layout else " "
        if spoken and is_outside:
            yield spoken
        else:
            clause.append(token)
        layout = []
    if clause:
        yield from _by_cases(unwrapped(clause))


def _is_within_a_number(clause: Tokens, ahead: Tokens) -> bool:
    """Like the mark in 0,5 or 2:3, which parts nothing; but i = 1,2 does list values."""
    if len(ahead) < 2 or not clause or clause[-1].kind != "number" or ahead[0].text not in ",.:":
        return False
    mark, following = ahead
    is_list = mark.text == "," and len(clause) <= 3 and clause[0].is_name
    goes_on = following.kind == "number" or following.text == r"\overline"
    return not is_list and goes_on and (mark.text == ":" or following.start == mark.end)


def _ends(clause: Tokens, layout: list[str], rest: Tokens) -> bool:
    """Whether the layout between a clause and the next token ends the clause."""
    token = rest[0]
    if not clause or token.text in RELATIONS:
        return False
    if clause[-1].text in RELATIONS or clause[-1].text in OPERATORS:
        return False
    if token.text == "-" and r"\\" in layout:
        # A row that starts with a minus sign is a formula of its own if it has a relation.
        for _, later in outside_brackets(rest):
            if later.text in (r"\\", *RELATIONS):
                return later.text != r"\\" and layout[-1] == r"\\"
    if token.text in OPERATORS:
        return False
    return layout != ["&"] or any(part.text in RELATIONS for part in clause)


def _by_cases(clause: list[Token]) -> Iterator[Tokens | str]:
    """A derivative that is given case by case makes one statement for each case."""
    left = separated(clause[:-2], *RELATIONS)[-1]
    is_derivative = any(token.text in (r"\partial", "d", "'") for token in flattened(left))
    if [token.text for token in clause[-2:]] != ["=", "cases"] or not is_derivative:
        yield clause
        return
    if len(left) < len(clause) - 2:
        yield clause[:-2]
    rows = [separated(row, "&") for row in separated(clause[-1].arguments[0], r"\\") if row]
    conditions = [[t for part in row[1:] for t in part if t.kind != "prose"] for row in rows]
    if len(rows) == 2 and len(conditions[1]) < 2:  # "otherwise"
        opposite = [t._replace(text=_OPPOSITES.get(t.text, t.text)) for t in conditions[0]]
        is_single = sum(token.text in RELATIONS for token in conditions[0]) == 1
        conditions[1] = opposite if is_single else []
    for (value, *_), condition in zip(rows, conditions, strict=True):
        yield "\n; then "
        if any(token.text in RELATIONS for token in condition):
            yield from parts([*left, clause[-2], *(t for t in value if t.kind != "prose")])
            yield " if "
            yield from parts([token for token in condition if token.text != "."])
        else:
            yield [*left, *clause[-2:]]
