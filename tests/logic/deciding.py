"""Has z3 decide a quantifier over arrays or reals, once the sizes in it are numbers."""

import operator
from fractions import Fraction
from itertools import count

import z3

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
INTEGERS = range(-1, 8)
WORK = 200_000  # z3's own count, so that a busy machine changes nothing
_serial = count()


class Untranslatable(Exception):
    pass


def is_valid(formula, env, value, holds):
    """`value` and `holds` work out the parts that mention no quantified array or real."""
    solver = z3.Solver()
    solver.set(rlimit=WORK)
    solver.add(z3.Not(Translation(value, holds).formula(formula, env, {}, outermost=True)))
    if (outcome := solver.check()) == z3.unknown:
        raise Untranslatable
    return outcome == z3.unsat


class Translation:
    """`unknown` maps each quantified variable to its entries so far, by their indices."""

    def __init__(self, value, holds):
        self.value, self.holds = value, holds

    def formula(self, formula, env, unknown, outermost=False):
        head, args = formula.head, formula.args
        if formula.free.isdisjoint(unknown) and not outermost:
            return z3.BoolVal(bool(self.holds(formula, env)))
        if head == "implies":
            premise = self.formula(args[0], env, unknown)
            if z3.is_false(premise):
                return z3.BoolVal(True)
            return z3.Implies(premise, self.formula(args[1], env, unknown))
        if head in COMPARISONS:
            return COMPARISONS[head](*(self.term(arg, env, unknown) for arg in args))
        if head != "all":
            raise Untranslatable
        variable, body = args[0].args
        others = {v: entries for v, entries in unknown.items() if v is not variable}
        if variable.head == "integer":
            return z3.And([self.formula(body, env | {variable: k}, others) for k in INTEGERS])
        entries = {}
        inside = self.formula(body, env, others | {variable: entries})
        return inside if outermost or not entries else z3.ForAll([*entries.values()], inside)

    def term(self, term, env, unknown):
        head, args = term.head, term.args
        if term.free.isdisjoint(unknown):
            return z3.RealVal(str(self.fraction(term, env, unknown)))
        if head == "real" or (head == "entry" and args[0] in unknown):
            place = tuple(self.fraction(index, env, unknown) for index in args[1:])
            entries = unknown[args[0] if args else term]
            return entries.setdefault(place, z3.Real(f"v{next(_serial)}"))
        if head == "indicator":
            return z3.If(self.formula(args[0], env, unknown), z3.RealVal(1), z3.RealVal(0))
        if head == "sum":
            (index, body), (low, high) = args[0].args, args[1:]
            ends = [int(self.fraction(end, env, unknown)) for end in (low, high + 1)]
            terms = [self.term(body, env | {index: k}, unknown) for k in range(*ends)]
            return z3.Sum(z3.RealVal(0), *terms)
        if head == "^" and args[1].label in range(1, 9):
            return z3.Product([self.term(args[0], env, unknown)] * int(args[1].label))
        if head == "/" and (divisor := self.fraction(args[1], env, unknown)):
            return self.term(args[0], env, unknown) / z3.RealVal(str(divisor))
        if head not in ("+", "*", "-", "abs"):
            raise Untranslatable
        operation = {"+": z3.Sum, "*": z3.Product, "-": operator.neg, "abs": z3.Abs}[head]
        return operation(*(self.term(arg, env, unknown) for arg in args))

    def fraction(self, term, env, unknown):
        """The value of a term that is known, if it is a simple fraction."""
        if not term.free.isdisjoint(unknown):
            raise Untranslatable
        number = self.value(term, env)
        if abs(number) > 2**100:
            raise Untranslatable
        exact = Fraction(int(number * 2**300), 2**300)
        simple = exact.limit_denominator(10**20)
        if abs(simple - exact) > 2**-200:
            raise Untranslatable
        return simple
