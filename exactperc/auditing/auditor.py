"""Goes through a document's sentences, keeping its definitions and judging its assertions."""

import re
from collections.abc import Iterator

from exactperc.auditing.documents.pieces import Piece
from exactperc.auditing.formulas import Finding, Formula, place_in
from exactperc.auditing.judging import cues, declarations
from exactperc.auditing.judging.clauses import Clause, clauses_of, is_literal, premises_of
from exactperc.auditing.judging.equations import DEFINING, Equations
from exactperc.auditing.judging.instructions import obey
from exactperc.auditing.judging.links import Link
from exactperc.auditing.judging.premises import Premises
from exactperc.auditing.judging.verdicts import Judge
from exactperc.auditing.meaning.scope import general_key, names_in
from exactperc.auditing.meaning.statements import labels, relation
from exactperc.auditing.notation.trees import ZERO, Node
from exactperc.auditing.notation.vocabulary import COMPARISONS
from exactperc.auditing.sentences import Sentence, sentences
from exactperc.errors import InputError, printable, quoted


class Auditor:
    def __init__(self, file: str, pieces: list[Piece]) -> None:
        self.file, self.pieces = file, pieces
        prose = " ".join(piece.text for piece in pieces if piece.kind == "prose")
        self.scope = cues.scope_for(prose)
        self.doubt = cues.general_doubt(prose)
        self.judge, self.premises = Judge(self.scope), Premises()
        self.equations = Equations(self.scope, self.judge)

    def formulas(self) -> Iterator[Formula]:
        for sentence in sentences(self.pieces):
            self.scope.enter(sentence.section, sentence.paragraph)
            sides = [side.tokens for chain in sentence.chains for side in chain.sides]
            for tokens in (*sentence.mentions, *sides):
                self.scope.usage.notice(tokens)
            described = declarations.in_words(sentence, self.scope)
            clauses = clauses_of(sentence, self.scope)
            if sentence.instruction:
                self._obey(sentence.instruction, sentence, clauses)
                continue
            self.equations.seen.update(n for tokens in sentence.mentions for n in names_in(tokens))
            # What follows "where" explains the formula before it, and so is read first.
            for clause in sorted(clauses, key=lambda c: c is clauses[0] or not _explains(c)):
                self._read(clause, clauses, described)
            self._remember(clauses, described)
            for clause in clauses:
                yield from self._formulas(clause)

    def _obey(self, comment: Piece, sentence: Sentence, clauses: list[Clause]) -> None:
        verb = comment.text.split("$")[0].strip().lower()
        if not obey(verb, sentence, clauses, self.scope, self.premises):
            raise InputError(
                f"{place_in(printable(self.file), comment.line, comment.cell)}: the comment "
                f"{quoted(comment.text)} is not understood; write let $a = b$, given $a > b$, "
                "integer $m$, real $n$ or skip"
            )

    def _read(self, clause: Clause, clauses: list[Clause], described: list[Node]) -> None:
        for place, sign in enumerate(clause.signs):
            finding: Finding | None
            if clause.chain.is_skipped:
                finding = Finding("condition", "a comment says to skip it")
            elif clause.chain.fault:
                finding = Finding("unread", clause.chain.fault)
            elif place in clause.findings or not clause.sides[place + 1].tokens:
                continue
            elif not clause.sides[place].tokens:
                finding = Finding("unread", "its left side is missing") if sign == "=" else None
            elif sign == "=" or sign in DEFINING:
                link = self._link(clause, place, clauses, described)
                finding = self.equations.finding(link, clause, place)
            elif sign in COMPARISONS and self._bounds_a_variable(clause, place):
                finding = Finding("condition")
            elif sign in COMPARISONS or sign == "~=":
                finding = self.judge.judge(self._link(clause, place, clauses, described))
            else:
                finding = self._other_relation(clause, place)
            if finding:
                clause.findings[place] = finding
        self.equations.seen |= clause.names

    def _bounds_a_variable(self, clause: Clause, place: int) -> bool:
        """Whether one side is a symbol with no definition, which the other does not have."""
        return any(
            tree
            and tree.head == "symbol"
            and tree.label not in ("e", "pi", *names_in(clause.sides[other].tokens))
            and not self.scope.explains(tree)
            for tree, other in ((clause.trees[place], place + 1), (clause.trees[place + 1], place))
        )

    def _other_relation(self, clause: Clause, place: int) -> Finding | None:
        left, sign = clause.trees[place], clause.signs[place]
        if sign in (r"\in", r"\notin"):
            return Finding("condition")
        if left and left.head == "symbol" and sign == r"\leftarrow":
            self.scope.values.pop(general_key(left), None)
            return Finding("condition", "it is an update")
        if left and left.head == "symbol" and sign == r"\sim":
            self.scope.forget(general_key(left))
            return Finding("definition", "a distribution is not read")
        if (
            sign in (r"\to", r"\mapsto")
            and not place
            and (not left or left.head == "symbol" or "R_bb" in clause.names)
        ):
            return None  # as in "x -> 0" and "f: R -> R", which assert nothing
        return Finding("unread", f"the relation {clause.chain.signs[place].text} is not read")

    def _link(
        self, clause: Clause, place: int, clauses: list[Clause], described: list[Node]
    ) -> Link:
        sentence, near = clause.sentence, premises_of(clause, clauses)
        names = self.scope.beneath(clause.names)
        conditions = [*(c for other in near for c in other.conditions), *described]
        is_unclear = any(
            other.role == "supposed"
            and not other.is_premise
            and not other.findings
            and other.names & names
            for other in clauses
            if other is not clause
        )
        is_general = cues.is_universal(sentence) and not conditions
        last = clause.trees[-1]
        equations = sum(sign in ("=", "~=") for sign in clause.signs)
        return Link(
            left=clause.sides[place],
            sign="=" if clause.signs[place] in DEFINING else clause.signs[place],
            right=clause.sides[place + 1],
            sentence=sentence,
            role=clause.role,
            is_derivation=equations > 1
            and clause.signs[place] in ("=", "~=")
            and clause.trees[place + 1] != ZERO,
            ends_in_a_number=equations > 1 and bool(last and last != ZERO and is_literal(last)),
            values={key: value for other in near for key, value in other.values.items()},
            conditions=(*conditions, *self.premises.given(names)),
            assumptions=(
                *self.premises.assumed(sentence.section, names),
                *map(declarations.adds_up_to_one, sorted(self.scope.one_hot & names)),
            ),
            suppositions=() if is_general else self.premises.in_passing(sentence.section, names),
            doubt="a condition near it is not understood" if is_unclear else self.doubt,
        )

    def _remember(self, clauses: list[Clause], described: list[Node]) -> None:
        lasting = [*described]
        passing: list[Node] = []
        for clause in clauses:
            conditions, (left, right, *_) = clause.conditions, clause.trees
            finding = clause.findings.get(0)
            if not clause.is_premise and left and right and len(clause.signs) == 1:
                # An equation that was found to hold only for some values, such as p + q = 1.
                was_tried = finding and finding.status == "condition" and finding.read_as
                is_constraint = was_tried and labels(left).isdisjoint(labels(right))
                conditions = [relation(left, clause.signs[0], right)] if is_constraint else []
            if not (finding and finding.status in ("verified", "refuted")):
                plain = [c for c in conditions if not c.has("diff", "call", "opaque", "gradient")]
                (passing if clause.role == "supposed" else lasting).extend(plain)
        self.premises.add(lasting, self.scope.section, "section")
        self.premises.add(passing, self.scope.section, "sentence")

    def _formulas(self, clause: Clause) -> Iterator[Formula]:
        for place, finding in sorted(clause.findings.items()):
            sign, (left, right) = clause.chain.signs[place], clause.chain.sides[place : place + 2]
            yield Formula(
                **vars(finding),
                file=self.file,
                line=sign.line,
                cell=sign.cell,
                text=f"{left.text} {sign.text} {right.text}".strip(),
                latex=f"{left.latex} {sign.latex} {right.latex}",
            )


def _explains(clause: Clause) -> bool:
    return clause.role == "assumed" and bool(
        re.search(r"\b(where|with|and)\b", clause.chain.before)
    )
