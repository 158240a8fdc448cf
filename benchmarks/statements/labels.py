"""`python -m benchmarks.statements.labels SET` checks each label numerically, with mpmath."""

import ast
import math
import operator
import random
import sys

from mpmath import mp

from benchmarks.statements import load, tree

mp.dps = 40
TRIALS, LIMIT_TRIALS, TOLERANCE, LIMIT_TOLERANCE = 1500, 12, 1e-15, 1e-4
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
SIGNS = {
    ast.Eq: [0],
    ast.NotEq: [-1, 1],
    ast.Lt: [-1],
    ast.LtE: [-1, 0],
    ast.Gt: [1],
    ast.GtE: [0, 1],
}
FUNCTIONS = {
    "abs": abs,
    "Max": max,
    "Min": min,
    "sigmoid": mp.sigmoid,
    "delta": lambda a, b: mp.mpf(a == b),
    "binomial": lambda n, k: mp.binomial(n, k) if 0 <= k <= n else mp.zero,
    "C": lambda P, N: 2 * mp.fsum(mp.binomial(P - 1, k) for k in range(int(min(N, P)))),
}


class Instance:
    """Names and entries get random values when they are first read."""

    def __init__(self, row, draw, tolerance):
        self.integers, self.draw, self.tolerance, self.values = row["integer"], draw, tolerance, {}
        # Equations stay small, since their sums may cancel more digits than we keep.
        sizes = [2, 5, 12, 12 if "==" in row["statement"] else 150]
        self.largest = draw.choice([2, 3, 5] if "[" in row["statement"] else sizes)

    def read(self, key):
        if key not in self.values:
            low = self.draw.choice([0, 0, -1])
            if key in self.integers:
                self.values[key] = mp.mpf(self.draw.randint(low, self.largest))
            else:
                self.values[key] = mp.mpf(self.draw.uniform(low, 1) * self.draw.choice([1, 1, 4]))
        return self.values[key]

    def key(self, node):
        if isinstance(node, ast.Name):
            return node.id
        indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return (node.value.id, *(int(self.value(index)) for index in indices))

    def function(self, variable, body):
        key = self.key(variable)

        def at(x):
            before, self.values[key] = self.values.get(key), mp.mpf(x)
            try:
                return body()
            finally:
                self.values.pop(key) if before is None else self.values.update({key: before})

        return at

    def value(self, node):
        match node:
            case ast.Constant(number):
                return mp.mpf(str(number))
            case ast.Name("pi" | "oo" as name):
                return +mp.pi if name == "pi" else mp.inf
            case ast.Name() | ast.Subscript():
                return self.read(self.key(node))
            case ast.UnaryOp(ast.USub(), operand):
                return -self.value(operand)
            case ast.BinOp(left, op, right):
                return OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.Compare(left, ops, rights):
                sides = [mp.mpf(self.value(side)) for side in (left, *rights)]
                return all(map(self.compare, sides, ops, sides[1:]))
            case ast.Call(ast.Name("Sum" | "Product" | "Integral" | "All" as name), [body, *spans]):
                return self.over(name, body, spans)
            case ast.Call(ast.Name("diff"), [body, *places]):
                if isinstance(places[-1], ast.Constant):
                    places = places[:1] * places[-1].value
                return self.slope(body, places)
            case ast.Call(ast.Name("limit"), [body, variable, point, *_]):
                f, end = self.function(variable, lambda: self.value(body)), self.value(point)
                if "C(" in ast.unparse(body):
                    return 2 * f(1000) - f(500)  # Richardson's step removes the term in 1/N
                return f(mp.sign(end) * 10**12 if mp.isinf(end) else end + mp.mpf(10) ** -12)
            case ast.Call(ast.Name(name), args):
                return (FUNCTIONS.get(name) or getattr(mp, name))(*map(self.value, args))
        raise NotImplementedError(ast.dump(node))

    def compare(self, left, op, right):
        tie = abs(left - right) <= self.tolerance * max(1, abs(left))
        return (0 if tie else mp.sign(left - right)) in SIGNS[type(op)]

    def over(self, name, body, spans):
        if not spans:
            return self.value(body)
        variable, *ends = spans[-1].elts
        low, high = map(self.value, ends)
        f = self.function(variable, lambda: self.over(name, body, spans[:-1]))
        if name == "Integral":
            return mp.quad(f, [low, 0, high] if low < 0 < high else [low, high])
        if mp.isinf(high):
            return mp.nsum(f, [low, high], method="levin", levin_variant="u")
        join = {"Sum": mp.fsum, "Product": math.prod, "All": all}[name]
        return join(f(k) for k in range(int(low), int(high) + 1))

    def slope(self, body, places):
        if not places:
            return self.value(body)
        f = self.function(places[-1], lambda: self.slope(body, places[:-1]))
        return mp.diff(f, self.value(places[-1]))

    def meet(self, givens):
        """Solve the equations for some of the reals, and say whether all conditions then hold."""
        for given in givens:
            if isinstance(given, ast.Call):
                self.assign(given)
        if not all(self.value(g) for g in givens if "==" not in ast.unparse(g)):
            return False
        equations = [g for g in givens if isinstance(g, ast.Compare) and type(g.ops[0]) is ast.Eq]
        if not all([self.value(equation) for equation in equations]):  # noqa: C419
            keys = self.draw.sample(
                [k for k in self.values if k not in self.integers], len(equations)
            )

            def gaps(*numbers):
                self.values.update(zip(keys, numbers, strict=True))
                return [self.value(e.left) - self.value(e.comparators[0]) for e in equations]

            gaps(*map(mp.mpf, mp.findroot(gaps, [self.values[key] for key in keys], maxsteps=12)))
        return all(map(self.value, givens))

    def assign(self, node):
        """Equations that hold for all indices set the entries on their left."""
        match node:
            case ast.Call(_, [body, ast.Tuple([variable, low, high])]):
                for k in range(int(self.value(low)), int(self.value(high)) + 1):
                    self.function(variable, lambda: self.assign(body))(k)
            case ast.Compare(left, [ast.Eq()], [right]):
                self.values[self.key(left)] = self.value(right)


def outcomes(row):
    """Whether the statement holds, at each random instance that meets the conditions."""
    draw, statement = random.Random(0), tree(row["statement"])
    givens = list(map(tree, row["given"]))
    slow = any(word in row["statement"] for word in ("oo", "limit", "Integral"))
    tolerance = LIMIT_TOLERANCE if slow else TOLERANCE
    for _ in range(LIMIT_TRIALS if slow else TRIALS):
        instance = Instance(row, draw, tolerance)
        for given in givens:  # such as u[0] == 0, on which a recurrence builds
            if isinstance(given, ast.Compare) and isinstance(given.left, ast.Subscript):
                instance.assign(given)
        try:
            if instance.meet(givens):
                yield instance.value(statement)
        except (ArithmeticError, TypeError, ValueError):
            continue  # outside the domain, or no root was found
        if not instance.values:
            return


def main(name):
    for row in load(name):
        found = set()
        for count, outcome in enumerate(outcomes(row)):
            found.add(outcome)
            if not outcome or (row["true"] and count > 40):
                break
        if not found or all(found) != row["true"]:
            print("not confirmed:", row["statement"], row["given"], found, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
