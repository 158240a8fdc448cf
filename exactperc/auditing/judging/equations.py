"""Whether an equals sign defines a symbol, gives it a value, or makes a claim."""

import re
from dataclasses import replace

from exactperc.auditing.formulas import Finding
from exactperc.auditing.judging import cues
from exactperc.auditing.judging.clauses import Clause, is_head, is_literal
from exactperc.auditing.judging.declarations import names_entries
from exactperc.auditing.judging.links import Link
from exactperc.auditing.judging.verdicts import Judge
from exactperc.auditing.meaning.scope import Definition, Scope, general_key, name_of, names_in
from exactperc.auditing.notation.tokens import spelling
from exactperc.auditing.notation.trees import ZERO, Node

DEFINING = (":=", "=:", r"\equiv")
_GRADIENTS = re.compile(r"[Dd]elta.*|d.+|[gGJ]")  # the usual names for a derivative
_CITING = re.compile(r"ref\b|\(\w+\)")  # above an equals sign
_NAMING = re.compile(r"\b(let|defin\w+|denot\w+|put|call)\b", re.IGNORECASE)


class Equations:
    def __init__(self, scope: Scope, judge: Judge) -> None:
        self.scope, self.judge = scope, judge
        self.seen: set[str] = set()  # every name of the document so far

    def finding(self, link: Link, clause: Clause, place: int) -> Finding:
        left, right = clause.trees[place : place + 2]
        sign = clause.signs[place]
        if left and is_head(left) and sign != "=:":
            if left.head == "symbol" and names_entries(left, link.right.tokens, self.scope):
                return Finding("definition", "it names the entries of a vector")
            is_named = clause.role == "assumed" and _NAMING.search(clause.chain.before)
            is_first = all(tree and is_head(tree) for tree in clause.trees[:place])
            if not self.scope.explains(left) or (is_first and (sign in DEFINING or is_named)):
                return self._define(link, clause, left, place + 1)
            if is_first:
                return self._restated(link, clause, left, place)
        if right and is_head(right) and not self.scope.explains(right):
            if place + 1 < len(clause.signs) and clause.signs[place + 1] == "=":
                return Finding("definition", "the next link gives its meaning")
            if self._names_its_left(clause, place, right):
                return self._define(link, clause, right, place)
        if sign == r"\equiv" or _CITING.search(clause.chain.signs[place].text):
            finding = self.judge.judge(replace(link, role="supposed", is_derivation=False))
            reason = "it may be a congruence" if sign != "=" else "it rests on what its sign cites"
            return finding if finding.status == "verified" else Finding("unread", reason)
        return self.judge.judge(link)

    def _names_its_left(self, clause: Clause, place: int, right: Node) -> bool:
        """As a new symbol does at the end of a chain, or after a derivative."""
        name, left = name_of(right).label, clause.trees[place]
        if name in names_in(clause.sides[place].tokens):
            return False
        if clause.signs[place] in DEFINING:
            return True
        if left and left.has("diff"):
            is_named = _GRADIENTS.fullmatch(name) or _NAMING.search(clause.sentence.prose)
            return name not in self.seen and bool(is_named)
        return name not in self.seen and place > 0

    def _define(self, link: Link, clause: Clause, head: Node, source: int) -> Finding:
        """The side numbered `source` gives the meaning, or the next that parses."""
        while not _is_explicit(clause.trees[source]) and clause.signs[source : source + 1] == ["="]:
            source += 1
        tree = clause.trees[source]
        definition = clause.definition(head, clause.sides[source] if tree else None)
        if (
            head in tree.walk()
            if tree
            else spelling(link.left.tokens) in spelling(link.right.tokens)
        ):
            self.scope.forget(definition.key)
            finding = self.judge.judge(link) if tree and not _is_update(head, tree) else None
            if finding and finding.status in ("verified", "refuted"):
                return finding
            return Finding("condition", "it is an update, or an equation to solve")
        is_constant = head.is_letter and head.label in ("e", "pi") and tree and tree.is_numeral
        if is_constant and (finding := self.judge.judge(link)).status == "verified":
            return finding
        if not definition.parameters and tree and not tree.has("symbol", "opaque"):
            return self._value(clause, definition, tree)
        if not definition.parameters and clause.role == "supposed":
            return Finding("condition", "the text supposes it")
        if tree and any(
            p.head == "symbol" and general_key(p) == definition.key for p in tree.walk()
        ):
            self.scope.define(replace(definition, body=None))
            return Finding("definition", "a recurrence is not written out where it is used")
        self.scope.define(definition)
        if tree and tree.label == "softmax" and head.is_letter:
            self.scope.shapes[general_key(head)] = "column"
        if _is_property(definition):
            return Finding("unread", f"it is about {_function(head)}, which is not defined")
        return Finding("definition", "" if tree else "its right side is not understood")

    def _value(self, clause: Clause, definition: Definition, tree: Node) -> Finding:
        name, definition.is_value = definition.name, True
        definition.is_solution = clause.role == "concluded" or cues.is_about_solving(
            clause.sentence
        )
        if tree.has("tuple", "matrix") and definition.head == name:
            is_matrix = tree.head == "matrix" and tree.args[1:] and tree.args[0].args[1:]
            self.scope.shapes[general_key(name)] = "matrix" if is_matrix else "column"
        elif tree != ZERO:
            self.scope.shapes.pop(general_key(name), None)
        if clause.role != "supposed" or tree.has("tuple", "matrix"):
            self.scope.values[definition.key] = definition
        if is_literal(tree):
            return Finding("condition")
        if _is_property(definition):
            return Finding(
                "unread", f"it is about {_function(definition.head)}, which is not defined"
            )
        return Finding("definition")

    def _restated(self, link: Link, clause: Clause, head: Node, place: int) -> Finding:
        """A symbol that has a meaning is set equal to something: a result, or a new meaning."""
        right, definition = clause.trees[place + 1], clause.definition(head, link.right)
        is_general = (
            head.head != "call" or definition.parameters or self.scope.definitions.get(head.label)
        )
        is_symbolic = not right or right.has("symbol", "opaque")
        if self.scope.is_built_in(head) or not is_general or not is_symbolic:
            return self.judge.judge(link)
        finding = self.judge.judge(replace(link, may_redefine=True))
        if finding.status in ("verified", "refuted", "undecided"):
            return finding
        return self._define(link, clause, head, place + 1)


def _is_explicit(tree: Node | None) -> bool:
    """False for a side that does not parse, or only names an entry of a function's value."""
    return bool(tree and not (tree.head == "entry" and tree.args[0].head == "call"))


def _function(head: Node) -> str:
    return head.args[0].label


def _is_property(definition: Definition) -> bool:
    """Like E[X + Y] = E[X] + E[Y], or Gamma(n + 1) = n!, which assert more than they define."""
    head = definition.head
    if head.head == "symbol":
        return False
    arguments = head.args[1:] if head.head == "call" else ()
    is_compound = any(arg.head != "symbol" and not is_literal(arg) for arg in arguments)
    is_special = is_compound or (not definition.parameters and _function(head) in ("Gamma", "zeta"))
    return is_special or _function(head) in definition.uses


def _is_update(head: Node, tree: Node) -> bool:
    """Like t = t + 1, which fails for all values and is no slip."""
    return tree.head in ("+", "*", "dot", "/") and any(head in (t, *t.args[-1:]) for t in tree.args)
