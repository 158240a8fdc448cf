"""A theorem is printed as itself, with or without its abbreviations."""

import pytest

from exactperc.kernel.logic.abbreviations import Abbreviations, Use
from exactperc.kernel.logic.printing import Printer, show
from exactperc.kernel.logic.terms import FALSE, Term, denial, exists, statement
from tests.logic.notation import bind, f, formula, k, n, term, x, y


@pytest.mark.parametrize(
    "text",
    [
        "pi + floor(x) - Max(x, y)*Min(x, 1)",
        "Product(k, (k, 1, n))/Integral(x^2, (x, y, 1))",
        "Sum([f[1] > 0], (f, signs(n + 1)))",
        "limit(f[k], integer k, oo) + limit(f[x], real x, oo)",
        'limit(x, x, y) + limit(x, x, y, "+") + limit(x, x, y, "-")',
        "diff(x^2, x at x = y + 1) + diff(f[1], f[k, n]) + E(x*y, y)",
        "(-2)^n - (x - y) - (-x) + (x/y)^(1/2) + x/(y*n) + x*(y/n) + (x^y)^n",
    ],
)
def test_a_term_is_printed_as_it_is_written(text):
    assert show(term(text)) == text


POSITIVE = formula("x > 0")


@pytest.mark.parametrize(
    ("built", "text"),
    [
        (FALSE, "0 < 0"),
        (statement([x], [], FALSE), "for all real x: 0 < 0"),
        (denial(POSITIVE), "not (x > 0)"),
        (denial(denial(POSITIVE)), "not (not (x > 0))"),
        (denial(statement([x], [], POSITIVE)), "not (for all real x: x > 0)"),
        (denial(statement([x], [], FALSE)), "not (for all real x: 0 < 0)"),
        (
            denial(statement([x], [POSITIVE], POSITIVE)),
            "not (for all real x: if x > 0, then x > 0)",
        ),
        (
            statement([x], [formula("y > 0"), POSITIVE], FALSE),
            "for all real x: if y > 0, then not (x > 0)",
        ),
        (
            exists([x, y, k], [POSITIVE, denial(POSITIVE)]),
            "there exists real x, y, integer k: x > 0 and (not (x > 0))",
        ),
        (denial(exists([x], [POSITIVE])), "not (there exists real x: x > 0)"),
        (
            statement([y], [POSITIVE], exists([x], [POSITIVE])),
            "for all real y: if x > 0, then there exists real x: x > 0",
        ),
        (
            Term("implies", statement([x], [POSITIVE], FALSE), POSITIVE),
            "if (for all real x: not (x > 0)), then x > 0",
        ),
        (
            exists([y], [POSITIVE, statement([x], [POSITIVE], FALSE)]),
            "there exists real y: x > 0 and (for all real x: not (x > 0))",
        ),
        (
            formula("if diff(x, x) exists: diff(x, x) exists and is 1"),
            "if (diff(x, x) exists), then diff(x, x) exists and is 1",
        ),
    ],
)
def test_logic_in_words(built, text):
    assert show(built) == text


@pytest.fixture
def named():
    """A printer, and a function that uses an abbreviation."""
    abbreviations = Abbreviations()

    def use(name, binder, *arguments):
        return abbreviations.written_out(Use(name, binder, arguments))

    return Printer(abbreviations), use


def lines(printer, built):
    behind = printer.abbreviations.behind(built)
    return [*(printer.meaning(*each) for each in behind.items()), printer.show(built)]


def test_an_abbreviation_is_printed_only_for_what_it_stands_for(named):
    printer, use = named
    double = bind(x, x + x)
    assert use("double", double, y) is y + y
    assert lines(printer, (y + y) * (n + n)) == ["double(x) = x + x", "double(y)*(n + n)"]


def test_each_name_is_defined_after_those_in_its_meaning_and_its_arguments(named):
    printer, use = named
    square, shifted = bind(x, x**2), bind(y + 1)
    norm = bind(x, Term("sqrt", use("square", square, x)))
    alias = bind(n, use("square", square, n + 2))
    built = use("norm", norm, use("shifted", shifted)) - use("alias", alias, k)
    assert lines(printer, built) == [
        "shifted = y + 1",
        "square(x) = x^2",
        "norm(x) = sqrt(square(x))",
        "alias(n) = square(n + 2)",
        "norm(shifted) - alias(k)",
    ]
    assert lines(printer, use("alias", alias, k))[0] == "square(x) = x^2"


def test_a_negative_abbreviation_is_added(named):
    printer, use = named
    assert printer.show(Term("+", y, use("minus", bind(x, -x), n))) == "y + minus(n)"


def test_a_variable_is_never_abbreviated(named):
    printer, use = named
    assert lines(printer, use("same", bind(x, x), y + 1) * use("other", bind(n))) == ["(y + 1)*n"]


def test_a_named_statement_is_not_opened(named):
    printer, use = named
    every = use("every", bind(f, formula("for k: f[k] > 0")), bind(x, x * y))
    if_so = use("if_so", bind(formula("if x > 0: y > 0")))
    assert printer.show(statement([y], [], every)) == "for all real y: every(x -> x*y)"
    assert printer.show(statement([], [every], if_so)) == "if every(x -> x*y), then if_so"
    assert lines(printer, if_so) == ["if_so means if x > 0, then y > 0", "if_so"]
    closed = bind(formula("for k, n: k > n"))
    assert lines(printer, use("all", closed))[0] == "all means for all integer k, n: k > n"


def test_one_name_has_one_meaning(named):
    printer, use = named
    other = Abbreviations()
    for name, binder in (("F", bind(x, x + 1)), ("G", bind(x, x + 2)), ("H", bind(x, x + y))):
        other.written_out(Use(name, binder, (n,)))
    use("F", bind(x, x + 3), n)
    printer.abbreviations.borrow(other)
    assert printer.show((n + 1) * (n + 2) * (n + 3) * (n + y)) == "(n + 1)*G(n)*F(n)*(n + y)"
    use("G", bind(x, x + 4), n)
    assert printer.show((n + 2) * (n + 4)) == "(n + 2)*G(n)"


def test_nothing_inside_a_definition_is_listed(named):
    printer, use = named
    definition = Term("definition", bind(use("two", bind(term("1 + 1")))), bind(f, n, n), label="F")
    assert lines(printer, Term("call", definition, n)) == ["F(n)"]
