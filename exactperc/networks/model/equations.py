"""A model: arrays that are given, and equations that define more arrays from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from exactperc.networks.model.expressions import Expression, Index, Indices, entry

Role = Literal["parameter", "input", "label", "constant"]


class Equation(NamedTuple):
    """name[indices] = body"""

    name: str
    indices: Indices
    body: Expression

    @property
    def left(self) -> Expression:
        return entry(self.name, self.indices)


@dataclass
class Model:
    """Each equation reads only what comes before it. In a finished model the last is the loss."""

    given: dict[str, Indices] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    equations: dict[str, Equation] = field(default_factory=dict)
    letters: set[str] = field(default_factory=set)  # the names of a user's indices and sizes

    def declare(self, role: Role, name: str, indices: Iterable[Index] = ()) -> Expression:
        name = self.unused(name)
        self.given[name], self.roles[name] = tuple(indices), role
        return entry(name, self.given[name])

    def define(self, name: str, body: Expression, indices: Indices | None = None) -> Expression:
        equation = Equation(self.unused(name), body.free if indices is None else indices, body)
        self.equations[equation.name] = equation
        return equation.left

    def unused(self, name: str) -> str:
        while name in self.given or name in self.equations or name in self.letters:
            name += "_"
        return name

    def named(self, *roles: Role) -> tuple[str, ...]:
        return tuple(name for name, role in self.roles.items() if role in roles)

    def indices(self, name: str) -> Indices:
        return self.given[name] if name in self.given else self.equations[name].indices

    @property
    def last(self) -> Equation:
        return next(reversed(self.equations.values()))
