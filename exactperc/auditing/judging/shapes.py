"""Features of a relation's form that tell an identity from an equation between quantities."""

from collections import Counter

from exactperc.auditing.meaning.ranges import free_variables, places
from exactperc.auditing.meaning.statements import quantities
from exactperc.auditing.meaning.symbols import bare
from exactperc.auditing.notation.trees import DOTS, Node

CALCULUS = ("diff", "limit", "integral")
_MAY_IGNORE_AN_ARGUMENT = ("C", "binomial", "Max", "Min", "sign")


def entries(side: Node) -> set[Node]:
    """Its variables. Entries of an array differ from one another, unless a sum runs over them."""
    names = set(quantities(side))
    found = (p for p in side.walk() if p.head in ("symbol", "unknown") and p.label in names)
    return {part.with_args(*(DOTS if i.has("bound") else i for i in part.args)) for part in found}


def is_fraction(side: Node) -> bool:
    side = side.args[0] if side.head == "-" else side
    return side.head == "/" and all(part.is_numeral for part in side.args)


def has_a_constant_of_integration(side: Node) -> bool:
    return side.head == "+" and any(t.head == "symbol" and t.label == "C" for t in side.args)


def is_variant(tree: Node) -> bool:
    """Whether the sides differ at most in numbers and signs, as two examples of one kind do."""
    left, right = (
        [
            (p.head, p.label.split(" ")[0])
            for p in bare(side).walk()
            if p.head not in ("number", "-")
        ]
        for side in tree.args
    )
    return left == right


def is_linear(side: Node) -> bool:
    products = (part.args for part in side.walk() if part.head == "*")
    divisors = (part.args[1] for part in side.walk() if part.head == "/")
    is_curved = side.has("^") or any(divisor.has("symbol") for divisor in divisors)
    return not is_curved and all(sum(f.has("symbol") for f in args) < 2 for args in products)


def unmatched(tree: Node) -> list[str]:
    """Quantities that occur just once, and so cannot cancel as they would in an identity."""
    uses = quantities(tree)
    for part in tree.walk():
        if part.head in CALCULUS or (
            part.head == "function" and part.label in _MAY_IGNORE_AN_ARGUMENT
        ):
            uses += quantities(part)
    counts = Counter([*uses, *sizes(tree)])
    return [name for name, count in counts.items() if count == 1 and name in uses]


def sizes(tree: Node) -> set[str]:
    sums = (part for part in tree.walk() if part.head in ("sum", "product"))
    return {name for part in sums for end in part.args[2:] for name in quantities(end)}


def is_about_counts(tree: Node) -> bool:
    """Whether each variable is a bound of a sum or an argument of a count."""
    counts = (p for p in tree.walk() if p.head == "function" and p.label in ("C", "binomial"))
    known = sizes(tree).union(*map(quantities, counts))
    return set(quantities(tree)) <= known


def is_rewriting(written: Node) -> bool:
    """Whether a side has something to work out: a bracket, a sum, or a function of a compound."""
    for part in written.walk():
        if part.head in ("sum", "product", "norm", "transpose"):
            return True
        if part.head in ("*", "dot", "^", "/") and any(arg.head == "+" for arg in part.args):
            return True
        if part.head in ("function", "call") and part.args[-1].head not in ("symbol", "number"):
            return True
    return False


def is_algebraic(tree: Node) -> bool:
    return not tree.has("function", "sum", "product", "root", *CALCULUS)


def may_imply_a_sum(tree: Node) -> bool:
    """Whether a free index is repeated in a product, and absent from the other side."""
    left, right = (set(free_variables(side)) for side in tree.args)
    for part in tree.walk():
        if part.head == "*":
            indices = Counter(
                i for factor in part.args for i in {i for n in factor.walk() for _, i in places(n)}
            )
            if any(count > 1 and index in left ^ right for index, count in indices.items()):
                return True
    return False
