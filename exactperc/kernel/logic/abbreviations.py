"""Which parts of a theorem are printed by a short name, as its author wrote them."""

from typing import NamedTuple

from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import Term, parts_of_exists


class Use(NamedTuple):
    name: str
    binder: Term  # the parameters, and what the name stands for
    arguments: tuple[Term, ...]


class Abbreviations:
    """A use is filed under the term that it stands for, so it can be printed for no other."""

    def __init__(self) -> None:
        self._meanings: dict[str, Term] = {}
        self._uses: dict[Term, Use] = {}

    def written_out(self, use: Use) -> Term:
        term = applied(use.binder, *use.arguments)
        self._meanings[use.name] = use.binder
        if term.args and term not in use.arguments:
            self._uses.setdefault(term, use)
        return term

    def borrow(self, other: "Abbreviations") -> None:
        """Take over those that mean the same anywhere, since they have only their parameters."""
        for use in other._uses.values():
            if not use.binder.free and self._meanings.get(use.name, use.binder) is use.binder:
                self.written_out(use)

    def use_for(self, term: Term) -> Use | None:
        """One name has one meaning: the last that it was used in."""
        use = self._uses.get(term)
        return use if use and self._meanings[use.name] is use.binder else None

    def is_alias(self, name: str, body: Term) -> bool:
        """Whether what the name stands for is just a use of another name."""
        use = self.use_for(body)
        return use is not None and use.name != name

    def parts_of(self, formula: Term) -> tuple[list[Term], list[Term], Term]:
        """A statement's variables, premises and conclusion, without looking into a named part."""
        variables, premises, rest = [], [], formula
        while rest.head == "all" and (rest is formula or not self.use_for(rest)):
            variable, rest = rest.args[0].args
            variables.append(variable)
        while rest.head == "implies" and not parts_of_exists(rest):
            if rest is not formula and self.use_for(rest):
                break
            premise, rest = rest.args
            premises.append(premise)
        return variables, premises, rest

    def behind(self, term: Term) -> dict[str, Term]:
        """The meaning of each name that is printed in the term, after the names that it uses."""
        use = self.use_for(term)
        parts = term.args
        if use:
            body = use.binder.args[-1]
            parts = (*use.arguments, *([body] if self.is_alias(use.name, body) else body.args))
        found: dict[str, Term] = {}
        for part in parts if term.head != "definition" else ():
            found |= self.behind(part)
        return found | ({use.name: use.binder} if use else {})
