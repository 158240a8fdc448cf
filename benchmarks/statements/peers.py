"""SymPy and Maxima on one statement. Nothing checks their answers but the label."""

import ast
import multiprocessing
import resource
import subprocess

from benchmarks.statements import tree

# Nobody is there to say whether x is positive, so a question is an error.
_NO_QUESTIONS = ':lisp (defun retrieve (question flag) (merror "question"))\n'
_MAXIMA_START = 1  # seconds allowed for starting and loading simplify_sum, which are not counted


def sympy_verdict(row, seconds):
    import sympy  # noqa: F401 (imported before the fork, so that the import is not timed)

    def run():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        try:
            answer = _ask_sympy(row)
        except Exception:
            answer = None
        raise SystemExit({True: 10, False: 11}.get(answer, 0))

    child = multiprocessing.get_context("fork").Process(target=run)
    before = _children_time()
    child.start()
    child.join()
    verdict = {10: "verified", 11: "refuted"}.get(child.exitcode, "undecided")
    return verdict, _children_time() - before


def _children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _ask_sympy(row):
    import sympy

    statement, givens = tree(row["statement"]), [tree(given) for given in row["given"]]
    nodes = [node for top in (statement, *givens) for node in ast.walk(top)]
    indices = [s.elts[0].id for n in nodes if _calls(n, "Sum", "Product") for s in n.args[1:]]
    names = {}
    for name in (node.id for node in nodes if isinstance(node, ast.Name)):
        signs = {"positive": ("> 0", ">= 1"), "nonnegative": (">= 0",)}
        known = {s: True for s in signs if any(f"{name} {t}" in row["given"] for t in signs[s])}
        sort = "integer" if name in (*row["integer"], *indices) else "real"
        names[name] = sympy.Symbol(name, **{sort: True}, **known)
    for name in (node.value.id for node in nodes if isinstance(node, ast.Subscript)):
        names[name] = sympy.IndexedBase(name, real=True)
    for name in ("pi", "oo", *(node.func.id for node in nodes if isinstance(node, ast.Call))):
        names.pop(name, None)
    k = sympy.Dummy(integer=True)
    names |= {
        "C": lambda P, N: 2 * sympy.Sum(sympy.binomial(P - 1, k), (k, 0, N - 1)),
        "sigmoid": lambda x: 1 / (1 + sympy.exp(-x)),
        "delta": sympy.KroneckerDelta,
    }

    def links(node):
        sides = [
            sympy.S(ast.unparse(s), names, rational=True) for s in (node.left, *node.comparators)
        ]
        return zip(sides, (_sign(op) for op in node.ops), sides[1:], strict=False)

    facts = [
        sympy.Rel(a, b, op) for g in givens if isinstance(g, ast.Compare) for a, op, b in links(g)
    ]
    answers = []
    for left, op, right in links(statement):
        gap = (left - right).doit()
        for part in gap.atoms(sympy.Piecewise):
            gap = gap.subs(part, part.subs({c.canonical: True for c in facts if c.is_Relational}))
        gap = sympy.simplify(gap)
        gap = gap if gap == 0 else sympy.simplify(gap.rewrite(sympy.tanh, sympy.cosh, sympy.exp))
        answer = gap.equals(0) if op == "==" else sympy.simplify(sympy.Rel(gap, 0, op))
        if op != "==" and answer not in (True, False):
            answer = sympy.ask(answer, sympy.And(*facts))
        answers.append(bool(answer) if answer in (True, False) else None)
    return False if False in answers else None if None in answers else True


def _calls(node, *names):
    return isinstance(node, ast.Call) and node.func.id in names


def _sign(op):
    return ast.unparse(ast.Compare(ast.Name(""), [op], [ast.Name("")])).strip()


def maxima_verdict(row, seconds):
    script = [
        "prederror: false",
        'load("simplify_sum")',
        "sigmoid(x) := 1/(1 + exp(-x))",
        "C(P, N) := 2*sum(binomial(P - 1, k_), k_, 0, N - 1)",
        *(f"declare({name}, integer)" for name in row["integer"]),
        *(f"errcatch(assume({_maxima(tree(given))}))" for given in row["given"]),
        "tidy(e) := block([s: errcatch(simplify_sum(e))], if s = [] then e else s[1])",
        "zero(e) := is(radcan(minfactorial(makefact(exponentialize(e)))) = 0) or is(equal(e, 0))",
        "start: elapsed_run_time()",
        f"answer: is({_maxima(tree(row['statement']), goal=True)})",
        'print("ANSWER", answer, elapsed_run_time() - start)',
    ]
    limit = (seconds + _MAXIMA_START,) * 2
    before = _children_time()
    output = subprocess.run(
        ["maxima", "--very-quiet", "--batch-string", _NO_QUESTIONS + "$ ".join([*script, ""])],
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, limit),
    ).stdout
    words = next((line.split() for line in output.splitlines() if line.startswith("ANSWER")), [])
    if len(words) != 3:
        return "undecided", _children_time() - before
    return {"true": "verified", "false": "refuted"}.get(words[1], "undecided"), float(words[2])


def _maxima(node, goal=False):
    match node:
        case ast.Compare(left, ops, rights):
            sides, found = [_maxima(side) for side in (left, *rights)], []
            for a, op, b in zip(sides, map(_sign, ops), sides[1:], strict=False):
                gap = f"tidy({a} - {b})" if goal else f"{a} - {b}"
                equal = f"zero({gap})" if goal else f"equal({gap}, 0)"
                found.append({"==": equal, "!=": f"notequal({gap}, 0)"}.get(op, f"{gap} {op} 0"))
            return " and ".join(found)
        case ast.Constant(str(side)):
            return {"+": "plus", "-": "minus"}[side]
        case ast.Constant(number):
            return f"rat({number})" if isinstance(number, float) else str(number)
        case ast.Name(name):
            return {"pi": "%pi", "oo": "inf"}.get(name, name)
        case ast.Tuple(parts):
            return ", ".join(map(_maxima, parts))
        case ast.Subscript(array, indices):
            return f"{array.id}_[{_maxima(indices)}]"
        case ast.UnaryOp(_, operand):
            return f"(-{_maxima(operand)})"
        case ast.BinOp(left, op, right):
            sign = ast.unparse(ast.BinOp(ast.Name(""), op, ast.Name(""))).strip()
            return f"({_maxima(left)} {sign} {_maxima(right)})"
        case ast.Call(ast.Name("Sum" | "Product" | "Integral" | "diff" as name), [body, *spans]):
            text = _maxima(body)
            if isinstance(spans[-1], ast.Constant):
                spans = spans[:1] * spans[-1].value
            for span in spans:
                text = f"{name.lower().replace('integral', 'integrate')}({text}, {_maxima(span)})"
            return text
        case ast.Call(ast.Name(name), args):
            name = {"Max": "max", "Min": "min", "delta": "kron_delta"}.get(name, name)
            return f"{name}({', '.join(map(_maxima, args))})"
    raise NotImplementedError(ast.dump(node))
