"""Hands a derived formula to the kernel, with the model's names written out in full."""

from fractions import Fraction
from typing import Any

import sympy

from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, lift, relation, statement
from exactperc.networks.derivation.model import LOSS, Model
from exactperc.networks.derivation.routes import Formula
from exactperc.prover.search.context import Context
from exactperc.prover.theory import Theory

_OPERATORS = {sympy.Add: "+", sympy.Mul: "*", sympy.Pow: "^"}


def prove_formula(model: Model, formula: Formula, theory: Theory) -> Theorem:
    parameter = _to_term(formula.parameter, model)
    place = parameter.args or (parameter,)
    slope = Term("diff", Term("bind", place[0], _to_term(LOSS, model)), *place)
    bounds = []
    for index, width in formula.ranges:
        variable = _to_term(index, model)
        bounds += [relation(1, "<=", variable), relation(variable, "<=", _to_term(width, model))]
    body = statement([], bounds, relation(slope, "==", _to_term(formula.expression, model)))
    claim = statement(sorted(body.free, key=lambda variable: variable.order), [], body)
    return theory.prove(claim, Context.close)


def _to_term(expression: Any, model: Model) -> Term:
    def convert(part: Any) -> Term:
        return _to_term(part, model)

    if expression.is_Rational:
        return lift(Fraction(int(expression.p), int(expression.q)))
    for name, value in model.definitions.items():
        if isinstance(name, sympy.Indexed) and getattr(expression, "base", None) == name.base:
            return convert(value.xreplace({name.indices[0]: expression.indices[0]}))
        if expression == name:
            return convert(value)
    if isinstance(expression, sympy.Indexed):
        return Term(
            "entry", Term("array", label=str(expression.base)), *map(convert, expression.indices)
        )
    if expression.is_Symbol:
        return Term("integer" if expression.is_integer else "real", label=expression.name)
    if isinstance(expression, sympy.Sum):
        term = convert(expression.function)
        for index, low, high in expression.limits:
            term = Term("sum", Term("bind", convert(index), term), convert(low), convert(high))
        return term
    return Term(
        _OPERATORS.get(expression.func, expression.func.__name__), *map(convert, expression.args)
    )
