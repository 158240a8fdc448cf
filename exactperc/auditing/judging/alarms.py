"""A formula has a counterexample. Did its author mean it to hold in general?

There are two grounds for an alarm. Either the reading is beyond doubt and the formula has the
form of an assertion, or one slip of the pen separates it from an identity.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from exactperc.auditing.formulas import Finding
from exactperc.auditing.judging import cues, shapes
from exactperc.auditing.judging.attempts import Attempt
from exactperc.auditing.judging.conventions import unstated_condition
from exactperc.auditing.judging.links import Link
from exactperc.auditing.judging.rounding import numerals
from exactperc.auditing.judging.slips import is_trivial, repairs
from exactperc.auditing.meaning.scope import Definition
from exactperc.auditing.meaning.statements import quantities
from exactperc.auditing.notation.tokens import flattened
from exactperc.auditing.notation.trees import ZERO, Node
from exactperc.auditing.notation.vocabulary import in_latex

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_SIDE_SECONDS = 0.3  # for a proof that only decides whether to raise an alarm
_PARTS_OF_ALL_REPAIRS = 30_000
_PARAGRAPHS_IN_SIGHT = 16  # A definition from further back may belong to another example.


@dataclass
class Failure:
    link: Link
    attempt: Attempt

    def finding(self) -> Finding:
        link, attempt = self.link, self.attempt
        if link.is_supposed:
            return Finding("condition", "the text supposes it")
        if cues.is_denied(link.sentence):
            return attempt.finding("condition", "it fails, but the text does not seem to assert it")
        if all(map(shapes.has_a_constant_of_integration, attempt.written.args)):
            return attempt.finding("undecided", "its constants of integration may differ")
        if not self.doubt and not link.may_redefine and self._is_assertion():
            if (excuse := unstated_condition(link, attempt)) and not self.slip:
                return attempt.finding(
                    "undecided", f"it fails in general, but seems to hold if {excuse}"
                )
            return attempt.finding("refuted")
        if self.slip:
            return attempt.finding("refuted", f"{self.slip} seems to be wrong")
        return self._without_alarm()

    @cached_property
    def sides(self) -> list[set[Node]]:
        return [shapes.entries(side) for side in self.attempt.tree.args]

    @cached_property
    def unmatched(self) -> list[str]:
        return shapes.unmatched(self.attempt.tree)

    @cached_property
    def doubt(self) -> str:
        """Why the reading itself may not be the author's."""
        sentence = self.link.sentence
        if stale := next(filter(self._may_be_stale, self.attempt.interpreter.used), None):
            return f"the definition of {stale.name.label} on line {stale.line} may no longer hold"
        if self.attempt.reading.doubts:
            return next(iter(self.attempt.reading.doubts))
        ranks = {(p.label, len(p.args)) for p in self.attempt.tree.walk() if p.head == "symbol"}
        if len(ranks) > len(dict(ranks)):
            return "one letter stands both with an index and without"
        if word := cues.restriction(sentence):
            return f'the word "{word}" may stand for a condition'
        has_indices = any(
            part.head == "symbol" and part.args for part in self.attempt.written.walk()
        )
        if (self.attempt.scope.implies_sums and has_indices) or shapes.may_imply_a_sum(
            self.attempt.tree
        ):
            return "a repeated index may stand for a sum"
        return self.link.doubt

    def _may_be_stale(self, definition: Definition) -> bool:
        """Whether its letter may since have been given another meaning, in words."""
        sentence, attempt = self.link.sentence, self.attempt
        is_near = sentence.paragraph - definition.paragraph <= _PARAGRAPHS_IN_SIGHT
        if definition.is_instructed or (is_near and definition.section == sentence.section):
            return False
        if definition.parameters and definition.name.label[1:]:  # a name of its own, like sigma
            return False
        # An example that supplies a value for everything in a definition is about that definition.
        has_values = any(used.is_value for used in attempt.interpreter.used)
        has_decimals = any("." in numeral for numeral in numerals(attempt.written))
        return not (attempt.is_closed and (has_values or has_decimals))

    @cached_property
    def slip(self) -> str:
        """The kind of slip that separates it from an identity, if one does."""
        attempt, written = self.attempt, self.attempt.written
        # Any two numbers are a few digits apart, so a repair says nothing about mere arithmetic.
        is_arithmetic = attempt.is_closed and not written.has("sum", *shapes.CALCULUS)
        if self.unmatched or attempt.sign != "=" or is_arithmetic:
            return ""
        if self._is_posed and self._may_be_solved:
            return ""
        if self.link.may_redefine and self.sides[0] != self.sides[1]:
            return ""
        if any(side.head == "function" and side.label == "delta" for side in written.args[:1]):
            return ""  # It spells out what the delta means.
        affordable = _PARTS_OF_ALL_REPAIRS // len([*attempt.tree.walk()])
        for repair in islice(repairs(written), affordable):
            mended = attempt.with_relation(repair.tree)
            # A repair that makes the sides the same would explain any equation, such as x^2 = x.
            if mended.seems_true(_SIDE_SECONDS) and not is_trivial(mended.tree):
                return repair.slip
        return ""

    @cached_property
    def _is_posed(self) -> bool:
        """Whether the text sets it up as an equation, rather than stating it."""
        link = self.link
        return not link.is_derivation and (
            link.role == "assumed" or cues.is_about_solving(link.sentence)
        )

    def _is_assertion(self) -> bool:
        attempt, (left, right) = self.attempt, self.sides
        written = attempt.written
        if attempt.is_closed:
            return self._is_worked_number()
        if attempt.sign == "!=":
            return False
        if attempt.sign == "=" and attempt.tree.has(*shapes.CALCULUS):
            return self._is_worked_calculus()
        if self._is_posed:
            return False
        if attempt.sign == "=":
            is_identity = left == right and shapes.is_rewriting(written)
            is_count = shapes.is_about_counts(attempt.tree) and not self.unmatched
            return (is_identity and not self._may_be_solved) or is_count or self._never_holds()
        # A step in an estimate often rests on ranges and inequalities that came before it.
        link = self.link
        stands_alone = link.role != "concluded" and not link.assumptions
        is_general = stands_alone or bool(link.conditions) or cues.is_universal(link.sentence)
        return (is_general and (left == right or self._bounds_a_function())) or self._never_holds()

    @cached_property
    def _may_be_solved(self) -> bool:
        """Like x(x + 1) = 2x + 6: algebra in one unknown, with a side that is only linear."""
        tree = self.attempt.tree
        is_algebra = len(self.sides[0] | self.sides[1]) == 1 and shapes.is_algebraic(tree)
        return is_algebra and (self._is_posed or any(map(shapes.is_linear, tree.args)))

    def _bounds_a_function(self) -> bool:
        """Like "tanh x < 1 for all x", and unlike the constraint "y_i w x_i > 1 for all i"."""
        attempt, variables = self.attempt, self.sides[0] | self.sides[1]
        if (
            all(self.sides)
            or len(variables) > 1
            or any(v.args or v.head != "symbol" for v in variables)
        ):
            return False
        is_function = attempt.written.has("function", "call", "diff", "slope")
        if cues.is_universal(self.link.sentence):
            return is_function or shapes.is_rewriting(attempt.written)
        return is_function and bool(attempt.interpreter.used) and ZERO not in attempt.written.args

    def _is_worked_number(self) -> bool:
        link, sides = self.link, self.attempt.written.args
        if all(side.is_numeral for side in sides):
            return link.is_derivation
        used = self.attempt.interpreter.used
        if not used:
            return True
        # With the values of an example, it could still be an equation that they do not solve.
        if self._is_posed or self.attempt.sign not in ("=", "~="):
            return False
        earlier = [d for d in used if d.is_value and d not in link.values.values()]
        stated = {
            t.text
            for d in earlier
            if d.body
            for t in flattened(d.body.tokens)
            if t.kind == "number"
        }
        if not any(side.is_numeral or shapes.is_fraction(side) for side in sides):
            # The values are put in for the symbols. Other numbers mean another example.
            repeated = stated.intersection(numerals(self.attempt.written))
            return not earlier or len(repeated) > len(stated) / 2
        ages = (link.sentence.paragraph - d.paragraph for d in used if not d.name.label[1:])
        if max(ages, default=0) > _PARAGRAPHS_IN_SIGHT / 2 and not link.is_derivation:
            return False
        if earlier and (sides[0].is_numeral or any(d.is_solution for d in earlier)):
            return False  # It is more likely the next equation to solve.
        if link.is_derivation:
            return True
        is_named = any(side.head in ("symbol", "call", "diff", "at_point", "at") for side in sides)
        return link.role == "concluded" or (is_named and ZERO not in sides)

    def _is_worked_calculus(self) -> bool:
        link, sides = self.link, self.attempt.written.args
        if ZERO in sides or not (all(self.sides) or link.is_derivation):
            return not self._is_posed and self._never_holds()
        if link.role == "assumed" and not link.is_derivation:
            return False
        # As in dy/dx = -x/y, it may be a differential equation, or come from an implicit y.
        if (
            sides[0].head == "diff"
            and sides[0].args[0].is_letter
            and sides[0].args[0] in sides[1].walk()
        ):
            return False
        return not self.unmatched or any(side.head == "symbol" for side in sides)

    def _never_holds(self) -> bool:
        attempt, written = self.attempt, self.attempt.written
        if attempt.sign != "=":
            signs = [_OPPOSITE[attempt.sign]]
        else:
            # An equation such as x^2 + 1 = 0 is posed for its complex roots.
            has_roots = (
                shapes.is_algebraic(attempt.tree)
                and self.sides[0] != self.sides[1]
                and bool(self.unmatched or ZERO in written.args)
            )
            signs = [] if has_roots else ["<", ">"]
        # It must fail by itself, and not merely disagree with a condition nearby.
        alone = replace(attempt, conditions=())
        return any(
            alone.with_relation(written._replace(label=s)).holds(_SIDE_SECONDS) for s in signs
        )

    def _without_alarm(self) -> Finding:
        link, attempt = self.link, self.attempt
        sides = attempt.written.args
        is_fixed = any(side.head == "symbol" or not side.has("symbol", "opaque") for side in sides)
        is_step = link.is_derivation or (attempt.is_closed and bool(self.doubt))
        is_condition = link.role == "assumed" or ZERO in sides or (is_fixed and not is_step)
        if "i" in quantities(attempt.tree):
            return attempt.finding("unread", "it fails over the reals, but i may be imaginary")
        if not is_condition and self.doubt:
            return attempt.finding("unread", f"it fails as it was read, but {self.doubt}")
        if (
            not is_condition
            and self.unmatched
            and (is_step or attempt.tree.has("sum", *shapes.CALCULUS))
        ):
            name = self.unmatched[0]
            return attempt.finding("unread", f"nothing ties {name} to the rest; {advice(name)}")
        if not is_condition and is_step:
            return attempt.finding(
                "unread", "it fails in general, but may rest on earlier equations"
            )
        return attempt.finding("condition", "it holds at most for some values")


def advice(name: str) -> str:
    return f"the comment `exactperc: let ${in_latex(name)} = ...$` would settle it"
