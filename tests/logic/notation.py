"""Terms for the kernel's tests, written as text."""

from hypothesis import strategies as st

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.terms import Term, lift
from exactperc.prover.syntax.proof_files import ProofFileParser

x, y, z = (Term("real", label=name) for name in "xyz")
k, m, n = (Term("integer", label=name) for name in "kmn")
f, g = (Term("array", label=name) for name in "fg")


def _parser(text):
    parser = ProofFileParser(f"format 2 {text}", "test", lambda name: None)
    parser.tokens.take(), parser.tokens.take()
    parser.scope.variables = {variable.label: variable for variable in (x, y, z, k, m, n, f, g)}
    return parser


def term(text):
    return _parser(text).expression()


def formula(text):
    return _parser(text).formula()


def fact(text):
    return rules.assume(formula(text))


def bind(*parts):
    return Term("bind", *parts)


indices = st.sampled_from([k, m, n, k + 1, n - m, lift(0), lift(2), lift(-1)])


def _grow(parts):
    def binder(variables):
        return st.builds(bind, st.sampled_from(variables), parts)

    return st.one_of(
        st.builds(Term, st.sampled_from("+*/"), parts, parts),
        st.builds(Term, st.sampled_from("+*"), parts, parts, parts),
        st.builds(Term, st.sampled_from(["-", "tanh", "sigmoid", "log", "sqrt", "abs"]), parts),
        st.builds(Term, st.just("^"), parts, indices | st.just(lift(1) / 2)),
        st.builds(Term, st.just("sum"), binder([k, m]), indices, indices),
        st.builds(Term, st.just("mean"), binder([z])),
    )


_entries = st.builds(Term, st.just("entry"), st.sampled_from([f, g]), indices)
terms = st.recursive(st.sampled_from([x, y, z, x, y]) | indices | _entries, _grow, max_leaves=7)
environments = st.fixed_dictionaries(
    {
        **dict.fromkeys((x, y, z), st.sampled_from([0.75, 2, -1.5, 0, 0.25])),
        **dict.fromkeys((k, m, n), st.sampled_from([2, 3, 1, 0, -1])),
        f: st.just(lambda i: i * i + 1),
        g: st.just(lambda i: 3 - i),
    }
)
