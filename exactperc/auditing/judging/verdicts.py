"""Tries the readings of a link in turn, from the one that assumes least."""

from contextlib import suppress
from dataclasses import replace

from exactperc.auditing import limits
from exactperc.auditing.formulas import Finding
from exactperc.auditing.judging import rounding, shapes
from exactperc.auditing.judging.alarms import Failure, advice
from exactperc.auditing.judging.attempts import Attempt, Inconsistent
from exactperc.auditing.judging.links import Link
from exactperc.auditing.judging.slips import is_trivial
from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.derivatives import Untied
from exactperc.auditing.meaning.scope import Scope
from exactperc.auditing.meaning.statements import labels
from exactperc.auditing.notation.trees import ZERO, symbol


class Judge:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.rounded: set[str] = set()  # the decimals that were found to be rounded

    def judge(self, link: Link) -> Finding:
        first = Attempt(self.scope, link.left, link.sign, link.right, link.conditions, link.values)
        judge = self._approximation if link.sign == "~=" else self._exact
        try:
            try:
                return judge(link, first)
            except Inconsistent as fault:
                return judge(replace(link, doubt=str(fault)), replace(first, conditions=()))
        except Untied as fault:
            return _untied(link, first, fault)
        except RecursionError:
            return Finding("unread", "with its definitions it is nested past the limit")
        except Unread as fault:
            return Finding("condition" if link.is_supposed else "unread", str(fault))

    def _exact(self, link: Link, attempt: Attempt) -> Finding:
        if link.may_redefine and shapes.is_variant(attempt.tree):
            return Finding("definition")
        general = replace(attempt, expands=False)
        if general.is_readable and general.verdict == "verified":
            return _verified(link, general)
        if not attempt.is_readable and (found := _in_another_sense(attempt)):
            return _verified(link, found)
        if attempt.verdict == "verified":
            return _verified(link, attempt)
        failure, worked = Failure(link, attempt), self._with_values(link, attempt)
        # A slip in a general formula stays one, even if an example's numbers hide it.
        if worked and worked.holds() and not (all(failure.sides) and failure.slip):
            return _verified(link, worked)
        if attempt.verdict == "refuted" and (found := _in_another_sense(worked or attempt)):
            return _verified(link, found)
        if worked and worked.is_closed and not (all(failure.sides) and failure.slip):
            failure = Failure(link, attempt := worked)
        if attempt.verdict != "refuted":
            return self._undecided(link, attempt)
        if attempt.is_closed and attempt.sign == "=" and (finding := self._rounded(attempt)):
            return finding
        # What fails with no definition written out does not depend on one still being in force.
        if failure.doubt and general.is_readable and general.verdict == "refuted":
            plain = Failure(link, general)
            failure = plain if not plain.doubt and plain.sides[0] == plain.sides[1] else failure
        return self._under_assumptions(link, failure)

    def _with_values(self, link: Link, attempt: Attempt) -> Attempt | None:
        """An example's values go in for the symbols that only one side has."""
        left, right = map(labels, attempt.tree.args)
        names = left | right if link.ends_in_a_number else left ^ right
        values = {k: v for k, v in self.scope.values.items() if v.name.label in names or k in names}
        worked = replace(attempt, values={**values, **attempt.values})
        if not values or not worked.is_readable or worked.statement == attempt.statement:
            return None
        if ZERO in attempt.written.args and link.role != "concluded":
            return None  # An equation such as h = 0 is seldom about the example.
        return worked if worked.is_closed or (left and right) or worked.tree.has("diff") else None

    def _undecided(self, link: Link, attempt: Attempt) -> Finding:
        assumed = replace(attempt, conditions=(*attempt.conditions, *link.assumptions))
        with suppress(Unread):
            if assumed.statement != attempt.statement and assumed.holds():
                return assumed.finding("verified")
        if link.is_supposed:
            return Finding("condition", "the text supposes it")
        return attempt.finding("undecided", attempt.decision.detail)

    def _under_assumptions(self, link: Link, failure: Failure) -> Finding:
        """Conditions from earlier sentences may be what it needs."""
        attempt = failure.attempt
        if link.is_supposed or link.may_redefine:
            return failure.finding()
        for earlier in (link.assumptions, link.suppositions):
            # Equations last, since few numbers meet them and so a counterexample is hard to find.
            for kinds in (("<", "<=", ">", ">=", "!=", ""), ("=",)):
                added = [c for c in earlier if c.label in kinds]
                narrower = replace(attempt, conditions=(*attempt.conditions, *added))
                try:
                    if narrower.statement == attempt.statement:
                        continue
                    if narrower.glance.verdict == "refuted":
                        attempt = (
                            narrower if kinds != ("=",) and earlier is link.assumptions else attempt
                        )
                        continue
                    if failure.slip:
                        continue
                    if earlier is link.assumptions and narrower.holds() and not _is_given(narrower):
                        return narrower.finding("verified")
                    if narrower.verdict == "refuted":
                        continue
                except Unread:
                    continue
                finding = failure.finding()
                if finding.status == "refuted":
                    reason = "it fails in general, but conditions stated earlier may apply"
                    finding = narrower.finding("undecided", reason)
                return finding
        return (failure if attempt is failure.attempt else Failure(link, attempt)).finding()

    def _rounded(self, attempt: Attempt) -> Finding | None:
        """An equals sign before a decimal often means that the decimal is rounded."""
        decimals = [
            s for s in attempt.written.args if s.is_numeral and "." in rounding.numerals(s)[0]
        ]
        if len(decimals) == 1 and (about := replace(attempt, sign="~=")).holds():
            self.rounded.update(rounding.numerals(decimals[0]))
            return about.finding("verified")
        if rounding.explained_by_rounding(attempt, self.rounded):
            return attempt.finding("undecided", "the sides agree only as far as rounding allows")
        return None

    def _approximation(self, link: Link, first: Attempt) -> Finding:
        attempt = self._with_values(link, first) or first
        left, right = attempt.written.args
        if not attempt.is_closed:
            if left.head in ("symbol", "call") and right.is_numeral:
                return Finding("condition", "it gives a rough value")
            raise Unread("an approximation with variables states no error that could be checked")
        if not right.is_numeral:
            raise Unread("an approximation is checked only against a decimal")
        if found := attempt if attempt.holds() else _in_another_sense(attempt):
            self.rounded.update(rounding.numerals(right))
            return found.finding("verified")
        if attempt.verdict != "refuted":
            return attempt.finding("undecided", attempt.decision.detail)
        if rounding.is_round(right):
            return attempt.finding("undecided", "a round approximation states no digits")
        if rounding.explained_by_rounding(attempt, self.rounded):
            self.rounded.update(rounding.numerals(right))
            return attempt.finding("undecided", "the sides agree only as far as rounding allows")
        return Failure(link, attempt).finding()


def _in_another_sense(attempt: Attempt) -> Attempt | None:
    """A reading that holds, with one ambiguity taken the other way."""
    others = (replace(attempt, unusual=sense) for sense in [*attempt.reading.ambiguities])
    return next((other for other in others if other.holds(limits.SECONDS / 2)), None)


def _verified(link: Link, attempt: Attempt) -> Finding:
    left = attempt.written.args[0]
    is_standard = left.head == "function" and all(arg.is_letter for arg in left.args)
    if (link.may_redefine or is_standard) and link.sign == "=" and is_trivial(attempt.tree):
        return Finding("definition", "it holds by definition")
    for used in attempt.interpreter.used:
        if used.parameters:  # The function is evidently still the one that is meant.
            used.section, used.paragraph = link.sentence.section, link.sentence.paragraph
    return attempt.finding("verified")


def _is_given(attempt: Attempt) -> bool:
    """A condition that is stated again, or rearranged, is not thereby verified."""
    has_equation = any(" == " in given and " or " not in given for given in attempt.statement.given)
    left, right = map(labels, attempt.tree.args)
    is_fixed = left.isdisjoint(right)
    return attempt.statement.text in attempt.statement.given or (
        is_fixed and (has_equation or attempt.sign != "=")
    )


def _untied(link: Link, attempt: Attempt, fault: Untied) -> Finding:
    sides = attempt.written.args
    if (ZERO in sides and not link.is_derivation) or link.role == "supposed":
        return Finding("condition", "it sets a derivative to a value")
    derivatives = [p.args for side in sides for p in side.walk() if p.head == "diff"]
    pairs = [(subject.label, by.label) for subject, by in derivatives if subject.head == "symbol"]
    undefined = [pair for pair in pairs if not attempt.scope.explains(symbol(pair[0]))]
    attempt.scope.dependences.update(undefined)
    names = [name for name, _ in undefined or pairs]
    return Finding("unread", f"{fault}; {advice(names[0])}" if names else str(fault))
