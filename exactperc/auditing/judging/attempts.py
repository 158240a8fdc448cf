"""One way to read a link, and what `claim` says of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from exactperc.auditing import limits
from exactperc.auditing.formulas import Finding, Status
from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.interpreter import Interpreter
from exactperc.auditing.meaning.scope import Definition, Key, Scope, Written
from exactperc.auditing.meaning.statements import Statement, relation, statement
from exactperc.auditing.meaning.symbols import bare
from exactperc.auditing.notation.readings import Reading
from exactperc.auditing.notation.trees import Node, make
from exactperc.errors import InputError
from exactperc.prover.decide import Contradictory, Decision, claim

_GLANCE_SECONDS = 0.25
_CONVINCING = 5  # instances


class Inconsistent(Unread):
    """The conditions in sight cannot all hold."""


@lru_cache(maxsize=4096)
def decide(asked: Statement, seconds: float) -> Decision:
    """With no seconds, only a few numbers are tried."""
    try:
        return claim(
            asked.text,
            given=asked.given,
            let=asked.let,
            integer=asked.integer,
            real=asked.real,
            seconds=seconds or _GLANCE_SECONDS,
            quick=not seconds,
            where_defined=True,
        )
    except Contradictory:
        raise Inconsistent("the conditions near it contradict one another") from None
    except InputError as error:
        raise Unread(f"claim refuses {asked.text}: {error}") from None


@dataclass(frozen=True)
class Attempt:
    """Each property raises `Unread` if the link cannot be read this way."""

    scope: Scope
    left: Written
    sign: str
    right: Written
    conditions: tuple[Node, ...] = ()
    values: Mapping[Key, Definition] = field(default_factory=dict)
    expands: bool = True
    unusual: str = ""
    repaired: Node | None = None  # stands in for what is written

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(self.scope, Reading(self.unusual), self.values, expands=self.expands)

    @property
    def reading(self) -> Reading:
        return self.interpreter.reading

    @cached_property
    def written(self) -> Node:
        if self.repaired:
            return self.repaired
        left, right = (self.scope.parse(side, self.reading) for side in (self.left, self.right))
        if left.head == "antiderivative" and self.sign == "=" and not right.has("antiderivative"):
            return relation(left.args[0], "=", make("diff", right, left.args[1]))
        if self.sign == "~=" and left.is_numeral and not right.is_numeral:
            left, right = right, left
        return relation(left, self.sign, right)

    @cached_property
    def tree(self) -> Node:
        return self.interpreter.relation(self.written)

    @cached_property
    def statement(self) -> Statement:
        goal, conditions = self.tree, []
        for condition in self.conditions:
            # A condition has a reading of its own, so that its doubts are not the link's.
            interpreter = replace(self, unusual="").interpreter
            interpreter.shapes = dict(self.interpreter.shapes)
            try:
                if condition.has("diff", "gradient", "at_point"):
                    raise Unread("a condition on a derivative is not used")
                parts = condition.args if condition.head == "either" else (condition,)
                read = [interpreter.relation(part) for part in parts]
            except Unread:
                if {n.label for n in condition.walk()} & {n.label for n in goal.walk()} - {""}:
                    self.reading.doubt("a condition near it is not understood")
                continue
            conditions.append(make("either", *read) if read[1:] else read[0])
        return statement(goal, conditions, self.interpreter)

    @cached_property
    def is_readable(self) -> bool:
        try:
            return bool(self.glance)
        except Unread:
            return False

    @property
    def is_closed(self) -> bool:
        return not bare(self.tree).has("symbol", "unknown")

    @cached_property
    def glance(self) -> Decision:
        return decide(self.statement, 0)

    @cached_property
    def decision(self) -> Decision:
        return decide(self.statement, limits.SECONDS)

    @property
    def verdict(self) -> str:
        return "refuted" if self.glance.verdict == "refuted" else self.decision.verdict

    def holds(self, seconds: float = limits.SECONDS) -> bool:
        """False also if it cannot be read."""
        try:
            if self.glance.verdict == "refuted":
                return False
            return decide(self.statement, seconds).verdict == "verified"
        except Unread:
            return False

    def seems_true(self, seconds: float) -> bool:
        """Whether typical numbers bear it out. This is no verdict."""
        if self.fails_at_a_glance():
            return False
        if self.is_closed:
            return self.holds(seconds)
        # A proof alone would not do: it may be defined, and true, at just one point.
        is_borne_out = self.glance.passed >= _CONVINCING
        return is_borne_out and decide(self.statement, seconds).verdict != "refuted"

    def fails_at_a_glance(self) -> bool:
        try:
            return self.glance.verdict == "refuted"
        except Unread:
            return True

    def with_relation(self, changed: Node) -> "Attempt":
        return replace(self, repaired=changed)

    def finding(self, status: Status, reason: str = "") -> Finding:
        asked = self.statement
        decision = self.decision if status in ("verified", "refuted") else self.glance
        if status == "refuted" and decision.verdict != status:
            decision = self.glance
        if status == "refuted":
            reason = "; ".join(filter(None, [decision.detail, reason]))
        return Finding(
            status,
            reason,
            asked.text,
            [*dict.fromkeys([*asked.given, *decision.assumed])],
            [*asked.let],
            [*asked.integer],
            [*asked.real],
            decision.level if status == "verified" else None,
            decision.counterexample if status == "refuted" else None,
        )
