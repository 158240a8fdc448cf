"""The comments with which an author supplies what only the prose says."""

from exactperc.auditing.judging.clauses import Clause, is_head
from exactperc.auditing.judging.premises import Premises
from exactperc.auditing.meaning.scope import Scope, names_in
from exactperc.auditing.meaning.statements import relation
from exactperc.auditing.sentences import Sentence


def obey(
    verb: str, sentence: Sentence, clauses: list[Clause], scope: Scope, premises: Premises
) -> bool:
    """False if the instruction is not understood."""
    names = {name for tokens in sentence.mentions for name in names_in(tokens)}
    if verb in ("integer", "real") and names and not clauses:
        scope.integers = scope.integers | names if verb == "integer" else scope.integers - names
        scope.reals = scope.reals | names if verb == "real" else scope.reals - names
        return True
    if verb not in ("let", "given") or not clauses:
        return False
    for clause in clauses:
        left, right = clause.trees[:2]
        if verb == "let":
            if clause.signs not in (["="], [":="]) or not left or not right or not is_head(left):
                return False
            definition = clause.definition(left, clause.sides[1])
            definition.is_instructed = True
            scope.define(definition)
        elif left and right and clause.signs == ["="] and not clause.conditions:
            clause.conditions.append(relation(left, "=", right))
        elif not clause.conditions and not clause.findings:
            return False
    premises.add((c for clause in clauses for c in clause.conditions), scope.section, "document")
    return True
