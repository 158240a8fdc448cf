"""What kind of thing a symbol is: from a set that it lies in, its entries, or a word beside it."""

import re
from collections.abc import Iterator

from exactperc.auditing.judging import cues
from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.scope import Scope, Written, general_key
from exactperc.auditing.meaning.statements import relation
from exactperc.auditing.notation.names import is_single
from exactperc.auditing.notation.readings import Reading
from exactperc.auditing.notation.tokens import Tokens, separated, spelling
from exactperc.auditing.notation.trees import ONE, UNSTATED, ZERO, Node, make, symbol
from exactperc.auditing.sentences import Sentence

_SIGNS = {"positive": ">", "non-?negative": ">=", "non-?zero": "!=", "negative": "<"}


def in_words(sentence: Sentence, scope: Scope) -> list[Node]:
    """The conditions in "a positive x". Shapes and sorts, as in "a matrix A", go to the scope."""
    if not sentence.mentions:
        return []
    bold = {tokens[0].text for tokens in sentence.mentions if tokens[0].bold}
    for kind, shape in (("matri(?:x|ces)", "matrix"), ("vectors?", "column")):
        for name in cues.described(sentence, kind):
            if (shape == "matrix") == name[0].isupper():
                scope.shapes[name, name in bold, 0] = shape
    scope.integers.update(cues.described(sentence, "integers?|natural numbers?"))
    for name in cues.described(sentence, r"one.hot(?: (?:encoded|vectors?|labels?|targets?))*"):
        scope.one_hot.add(name)
        scope.forget((name, name in bold, 0))
    return [
        relation(symbol(name), sign, ZERO)
        for kind, sign in _SIGNS.items()
        for name in cues.described(sentence, kind)
    ]


def adds_up_to_one(name: str) -> Node:
    index = symbol("k")
    return relation(make("sum", symbol(name, index), index, UNSTATED, UNSTATED), "=", ONE)


def names_entries(name: Node, tokens: Tokens, scope: Scope) -> bool:
    """Whether `name = tokens` is like x = (x_1, ..., x_N), which declares a vector."""
    inside = tokens[:-1] if tokens[1:] and tokens[-1].text == "^" else tokens
    if inside[0].text == "matrix":
        entries = [entry for entry in separated(inside[0].arguments[0], r"\\", "&") if entry]
    else:
        entries = separated(inside[1:-1], ",")
    ends = [*entries[:1], *entries[1:][-1:]]
    if not ends[1:] or not all(e[1:] and is_single(e) and e[0].text == name.label for e in ends):
        return False
    scope.forget(general_key(name))
    last = scope.parsed(Written(entries[-1], frozenset()))
    if last and len(last.args) == 1:
        scope.shapes[general_key(name)] = "column"
        if spelling(entries[0]).endswith("_{1}"):
            scope.lengths[name.label] = last.args[0]
    return True


def membership(subject: Node, tokens: Tokens, scope: Scope) -> Iterator[Node]:
    """The conditions that "subject is in this set" states. It also declares sorts and shapes."""

    def parse(part: Tokens) -> Node:
        return scope.parse(Written(part, frozenset()), Reading())

    text = spelling(tokens)
    if space := re.fullmatch(r"R(?:_bb)? \^\{(?![+*]\})(.*)\}", text):
        sizes = separated(tokens[1].arguments[0], r"\times")
        is_matrix = len(sizes) == 2 and "1" not in map(spelling, sizes)
        if space[1] != "1" and subject.head == "symbol":
            scope.shapes[general_key(subject)] = "matrix" if is_matrix else "column"
            if not is_matrix and len(sizes[0]) == 1:
                scope.lengths[subject.label] = parse(sizes[0])
    elif numbers := re.fullmatch(r"([RNZ])(?:_bb)?(?: [_^]\{(\+|\+ \+|> 0|>= 0|0|\*)\})?", text):
        if numbers[1] != "R":
            scope.integers.add(subject.label)
        if numbers[2] or numbers[1] == "N":
            yield relation(subject, ">=" if numbers[2] in (">= 0", "0") else ">", ZERO)
    elif text in (r"\pm 1", r"\{ \pm 1 \}"):
        yield make("either", *(relation(subject, "=", v) for v in (ONE, make("-", ONE))))
    elif text[:1] in "([" and len(ends := separated(tokens[1:-1], ",")) == 2:
        low, high = map(parse, ends)
        if not low.has("infinity"):
            yield relation(low, "<" if text[0] == "(" else "<=", subject)
        if not high.has("infinity"):
            yield relation(subject, "<" if text[-1] == ")" else "<=", high)
    elif text.startswith(r"\{") and r"\dots" in text:
        members = separated(tokens[1:-1], ",")
        yield relation(parse(members[0]), "<=", subject)
        if spelling(members[-1]) != r"\dots":
            yield relation(subject, "<=", parse(members[-1]))
        scope.integers.add(subject.label)
    elif text.startswith(r"\{") and len(members := separated(tokens[1:-1], ",")) > 1:
        yield make("either", *(relation(subject, "=", parse(member)) for member in members))
    else:
        raise Unread("the set is not understood")
