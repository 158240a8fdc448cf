"""What format 2 adds to proof files, and that it takes nothing from files in format 1."""

import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.prover import library
from exactperc.prover.syntax.formats import FIRST_AXIOMS, FORMATS

HEAD = "format 2 import sums array f, s integer k, m, n real x, y, d, epsilon\n"


@pytest.fixture
def check(tmp_path):
    def checked(text, name="mine"):
        (tmp_path / f"{name}.proof").write_text(text, encoding="utf-8")
        return ep.check(tmp_path / f"{name}.proof")

    return checked


@pytest.mark.parametrize(
    "theorem",
    [
        "show exists y: y > x and y < x + 1 by with y = x + 1/2",
        "show exists k: k > x by with k = floor(x) + 1",
        "given exists y: y > 0 and y < x show x > 0 take y such that 0 < y < x "
        "by hypothesis by arithmetic",
        "given not (for k in 1..n: f[k] == 0) show exists m in 1..n: f[m] != 0 suppose not "
        "have for k in 1..n: f[k] == 0 by cases on f[k] == 0, hypothesis(m = k) by arithmetic",
        "show [x > 0] + [x <= 0] == 1 by cases on x > 0",
        "show Sum(s[1]*s[2] + 1, (s, signs(2))) == 4 by arithmetic",
        "given n >= 1 show Sum(s[1]^2 - 1, (s, signs(n))) == 0 by termwise in s",
        "show limit(2*x, x, 3) exists and is 6 by with d = epsilon/2, cases on x >= 3",
        "show diff(f[x]^0 - 1 + x^2, y) exists and is 0 by arithmetic",
        "show x^2 + 1 > 0 have x^2 >= 0 proof have x*x == x^2 by arithmetic by "
        "arithmetic end by arithmetic",
        "given x != 0 show exp(x*(y/x)) == exp(y) by arithmetic",
        "given n > 0, m > 0 show f[(n^2 + n*m)/n] == f[n + m] by arithmetic",
    ],
)
def test_what_can_be_proved(check, theorem):
    checked = check(f"{HEAD} theorem t {theorem}")
    assert checked.ok, checked.reason


@pytest.mark.parametrize(
    "theorem",
    [
        "show exists y: y > x and y < x by with y = x",
        "show exists k: 2*k == 1 by with k = 1/2",
        "given x > 0 show x > 1 take x such that x > 1 by with x = 2 by arithmetic",
        "show y > 0 take y such that y > 0 by with y = 1 by arithmetic",
        "show x > 0 suppose not by arithmetic",
        "show x > 0 by with y = 1",
        "show Sum(s[1], (s, signs(n)))*0 == 0 by arithmetic",
        "given n >= 1 show Sum(s[n + 1]^2 - 1, (s, signs(n))) == 0 by termwise in s",
        "show limit(2*x, x, 3) exists and is 6 by with d = epsilon, cases on x >= 3",
        "show limit(sin(x), x, oo)^2 >= 0 by arithmetic",
        "show diff(f[x], x) == diff(f[x], x) by arithmetic",
        "show Integral(1/x, (x, -1, 1))*0 == 0 by arithmetic",
        "show exp(x*(y/x)) == exp(y) by arithmetic",
        "show exists y: 0 < y < 1 and 1 - -1 == 0*y by mean_value(f = x -> "
        "sign(x), g = x -> 0, x = -1, y = 1)",
    ],
)
def test_what_is_false_or_undefined_is_rejected(check, theorem):
    assert not check(f"{HEAD} theorem t {theorem}").ok


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format 2 real pi", "already has a meaning"),
        ("format 2 integer P, N let C(P, N) = 7 import cover", "another meaning"),
        (f"{HEAD} theorem t show exists y: for k: k > y and y > 0 by auto", "parentheses"),
        (f"{HEAD} use exp_add at exp(x)", "no value to y"),
        (f"{HEAD} theorem t show x exists by auto", "can converge"),
        (f"{HEAD} theorem t show 1 == 1 have 1 == 1 proof by auto by auto", "expected 'end'"),
        (f"{HEAD} theorem t show " + "not " * 99 + "x > 0 by auto", "limit"),
        (f"{HEAD} theorem t show " + "[" * 99, "limit"),
        ("real x theorem t show exists x: x > 0 by auto", "format 2"),
        ("real x theorem t show sin(x) == 0 by auto", "format 2"),
    ],
)
def test_bad_files_get_one_message(check, text, message):
    with pytest.raises(ep.InputError, match=message):
        check(text)


def test_a_failed_step_says_what_became_of_each_hint(check):
    reason = check(
        "import cover array f integer P, N, k theorem t given P >= 0 "
        "show C(P, 2) == Sum(f[k]*Sum(f[N], (N, 1, k)), (k, 1, P)) "
        "by two_dimensions, count_nonnegative(N = 2), sign_positive"
    ).reason
    assert "two_dimensions was passed over for want of P >= 1" in reason
    assert "count_nonnegative gave C(P, 2) >= 0" in reason
    assert "sign_positive matched nothing" in reason
    assert not re.search(r"\b_\w", reason)


def test_a_marked_theorem_is_used_unasked(check):
    text = (
        "format 2 real x theorem root show sin(0*x) == 0 by sin_zero {} "
        "theorem t show sin(0) < 1 by arithmetic"
    )
    assert not check(text.format("")).ok
    assert check(text.format("use sin_zero at sin(0)")).ok


def test_abbreviations_are_kept_in_format_2_and_written_out_in_format_1(check):
    text = "real x let a = x + 1 theorem t show a > x by arithmetic"
    assert check(text).establishes[0] == "t: for all real x: x + 1 > x"
    assert check(f"format 2 {text}").establishes[:2] == [
        "t: for all real x: a > x",
        "where: a = x + 1",
    ]


def test_what_an_author_may_have_overlooked_is_said(check):
    lines = check("integer P theorem t given P >= 1, P < 1 show P == 7 by arithmetic").establishes
    assert "the conditions of t contradict one another" in lines[-1]
    lines = check(
        "integer P, N let C(P, N) = 7 import cover theorem t show C(0, 1) == 1 by arithmetic"
    ).establishes
    assert "C(...) is the definition from here on" in lines[-1]
    lines = check(
        "integer n define F(0) = 1 and F(n + 1) = 2 theorem mine show F(0) == 1 by arithmetic"
    ).establishes
    assert lines[0] == "mine: F(0) == 1" and not any("note" in line for line in lines)


def test_a_users_theorem_cannot_hide_one_that_the_prover_uses(check):
    checked = check(
        "import sums integer k, n theorem telescoping show 1 == 1 by arithmetic "
        "theorem t given n >= 0 show Sum(k, (k, 1, n)) == n*(n + 1)/2 by arithmetic"
    )
    assert checked.ok, checked.reason


def test_format_1_keeps_its_words():
    assert (len(FORMATS["1"].keywords), len(FORMATS["1"].built_in), len(FIRST_AXIOMS)) == (
        29,
        15,
        34,
    )
    assert AXIOMS.keys() >= FIRST_AXIOMS


def test_later_words_are_ordinary_names_in_format_1(check):
    first, second = FORMATS["1"], FORMATS["2"]
    words = (second.keywords | second.built_in) - first.keywords - first.built_in
    for word in sorted(words | AXIOMS.keys() - FIRST_AXIOMS):
        for text in (
            f"real {word} theorem {word} show {word}^2 >= 0 by square({word}) "
            f"theorem t show 2^2 >= 0 by {word}({word} = 2)",
            f"real x let {word}(x) = x + 1 theorem t show {word}(1) == 2 by arithmetic",
            f"integer n define {word}(0) = 1 and {word}(n + 1) = 2 theorem t show "
            f"{word}(0) == 1 by arithmetic",
        ):
            assert check(text).ok, text


@pytest.mark.parametrize("header", ["", "format 2 "])
def test_a_name_added_to_a_shipped_file_never_clashes_with_a_users(
    check, tmp_path, monkeypatch, header
):
    folder = shutil.copytree(library.SHIPPED, tmp_path / "shipped")
    monkeypatch.setattr(library, "SHIPPED", folder)
    (folder / "functions.proof").write_text(
        "format 2 integer n define H(0) = 5 and H(n + 1) = 5 let twice(n) = 2*n "
        "theorem fact show 1 == 1 by arithmetic"
    )
    theirs = "integer n real x define H(0) = 0 and H(n + 1) = 0 theorem fact show x == x by auto"
    assert check(header + theirs, "theirs").ok
    for text in (
        "import functions real H, twice theorem t show H + twice == twice + H by arithmetic",
        "import functions integer n let H(n) = 1 theorem t show H(0) == 1 by arithmetic",
        "integer n let H(n) = 1 import functions theorem t show H(0) == 1 by arithmetic",
        "import functions integer n define H(0) = 1 and H(n + 1) = 1 theorem t "
        "show H(0) == 1 by H_zero",
        "import theirs import functions theorem t show H(0) == 0 by fact(x = 1), H_zero",
        "import functions import theirs theorem t show H(0) == 0 by fact(x = 1), H_zero",
        "import functions theorem t show H(0) == twice(2) + 1 by fact",
    ):
        assert check(header + text).ok, text


WORDS = re.findall(
    r"\S+", "exists not take such that suppose with proof end is and [ ] ( ) : , -> y k 0 oo limit("
)
VALID = re.findall(
    r"\S+",
    """take y such that y > x and ( for k in 1 .. 2 : k > 0 ) by with y = x + 1
    have [ y > x ] == 1 proof suppose not by arithmetic end by with k = 0""",
)


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.integers(0, len(VALID)), st.integers(0, 2), st.sampled_from([*WORDS, ""])),
        max_size=2,
    )
)
def test_no_edit_of_a_proof_makes_a_false_theorem_pass(tmp_path_factory, edits):
    words = list(VALID)
    for place, removed, word in edits:
        words[place : place + removed] = [word]
    path = tmp_path_factory.getbasetemp() / "fuzzed-2.proof"
    path.write_text(
        "format 2 integer k real x, y theorem false show (exists k: k > x and k < x) "
        + " ".join(words)
    )
    try:
        assert not ep.check(path).ok
    except ep.InputError as error:
        assert "column" in str(error)
