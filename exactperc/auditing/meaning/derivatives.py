"""A derivative by a free variable, or by something that is itself defined."""

from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.tensors import bound
from exactperc.auditing.notation.trees import ZERO, Node, function, make


class Untied(Unread):
    """No definition makes the differentiated expression depend on the variable."""


def derivative(body: Node, variable: Node) -> Node:
    def is_variable(node: Node) -> bool:
        if variable.head == "argument" and not variable.args[1:]:
            return node == variable
        alike = (node.head, node.label) == (variable.head, variable.label)
        return alike and len(node.args) == len(variable.args)

    if variable.head not in ("symbol", "bound", "defined", "argument"):
        raise Unread("a derivative is taken by something other than a variable")
    if body.rewritten(lambda node: ZERO if is_variable(node) else None).has("unknown"):
        raise Untied("a function under a derivative is not defined")
    if not any(map(is_variable, body.walk())) and body.has("symbol", "bound"):
        raise Untied(f"no definition ties what is differentiated to {variable.label}")
    if variable.head == "symbol":
        return make("diff", body, variable)
    if variable.head == "bound" or not variable.args[1:]:
        free = bound(variable.label.split()[0])
        body = body.rewritten(lambda node: free if is_variable(node) else None)
        return make("subs", make("diff", body, free), free, variable)
    step = bound("t")  # by which the one entry moves, and no other

    def moved(node: Node) -> Node | None:
        if not is_variable(node):
            return None
        pairs = zip(node.args[1:], variable.args[1:], strict=True)
        return make("+", node, make("*", step, *(function("delta", *pair) for pair in pairs)))

    return make("subs", make("diff", body.rewritten(moved), step), step, ZERO)
