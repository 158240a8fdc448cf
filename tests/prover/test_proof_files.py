"""Users' proof files, through `exactperc check`."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.prover.library import SHIPPED

SAVED = Path(__file__).with_name("version-1.proof")


@pytest.fixture
def check(run, tmp_path):
    def checked(text, *options, name="mine.proof"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return run("check", tmp_path / name, *options)

    return checked


def test_a_file_saved_in_format_1_still_replays():
    checked = ep.check(SAVED)
    assert checked.ok, checked.reason
    assert sum(
        not line.startswith(("defining", "axioms")) for line in checked.establishes
    ) == SAVED.read_text().count("\ntheorem ")


def test_a_shipped_file_replays_and_prints_its_theorems(run):
    result = run("check", SHIPPED / "sign.proof")
    assert result.status == 0
    assert "sign_derivative: for all real h: if h != 0, then diff(sign(h), h) == 0" in result.out


def test_a_failed_step_shows_its_line_and_both_sides(check):
    result = check(
        "real x\n\ntheorem wrong\n  show x == x\n  have (x + 1)^2 == x^2 + 1\n  by arithmetic\n "
        " by arithmetic\n"
    )
    assert result.status == 1
    assert "line 6: wrong is not proved" in result.out
    assert "left  x^2 + 2*x + 1" in result.out
    assert "right x^2 + 1" in result.out


@pytest.mark.parametrize(
    "text",
    [
        "real x theorem t show x/x == 1 by arithmetic",
        "real x theorem t show 0*(1/x) == 0 by arithmetic",
        "theorem t show 0/0 == 0 by arithmetic",
        "real x theorem t show log(x) == log(x) by arithmetic",
        "real x theorem t given 1/x > 0 show 1 == 1 by arithmetic",
        "import sums integer k, n theorem t show Sum(1, (k, 1, n)) == n by auto",
        "import sums integer k theorem t show Sum(k, (k, 3, 1)) == -2 by arithmetic",
        "integer n theorem t show n >= 0 by induction on n from 0",
        "integer n theorem t given n >= 0 show n == 0 by induction on n",
        "integer n theorem t given n >= 0, n <= 0 show 1 == 2 by induction on n",
        "integer n theorem t given n >= 0 show n >= 1 by induction on n from 1",
        "integer n theorem t given n >= 0 show n == 0 by induction on n from n",
        "integer k, n theorem t given k == 1 show for k: k == 1 by arithmetic",
        "real x theorem t given x > 0 show x >= 1 by discreteness(m = 0, n = x)",
        "real h theorem t show diff(abs(h), h) == sign(h) by arithmetic",
        "array c, x integer i, n theorem t show diff(Sum(c[i]*x[i], (i, 1, n)), x[i]) == "
        "Sum(c[i], (i, 1, n)) by auto",
        "integer n define F(0) = 1 and F(n + 1) = 1/n",
        "integer n define F(0) = 1 and F(n + 1) = F(n) theorem t show F(-1) == F(-1) by arithmetic",
    ],
)
def test_false_or_undefined_statements_are_rejected(check, text):
    result = check(text, "--json")
    assert (result.status, result.json["ok"]) == (1, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("axiom mine show 1 == 2", "cannot add one"),
        ("theorem exp_add show 1 == 1 by arithmetic", "is taken"),
        ("theorem t show 1 == 1 by arithmetic theorem t show 2 == 2 by arithmetic", "is taken"),
        ("theorem t show 1 == 2 by t", "no earlier theorem"),
        ("theorem t show 1 == 2", "expected 'by'"),
        ("real x theorem t given x >= 0 show x >= 1 by induction on x", "must be integer"),
        ("integer n define F(0) = 1 and F(n + 1) = F(n + 1) + 1", "at n only"),
        ("integer n define F(0) = F(0) + 1 and F(n + 1) = 0", "unknown function"),
        ("integer n define F(0) = 1 and F(n + 1) = Sum(F(n), (n, 0, 9))", "at n only"),
        ("integer n, k define F(0) = k and F(n + 1) = 0", "only its parameters"),
        ("integer n, k define F(0, k) = 1 and F(n + 1, k) = F(n)", "takes 2"),
        (
            "integer n define F(0) = 0 and F(n + 1) = 0 define F(0) = 1 and F(n + 1) = 1",
            "already has",
        ),
        (
            "import theirs integer n define F(0) = 0 and F(n + 1) = 0",
            "already has",
        ),
        (
            "integer n define F(0) = 0 and F(n + 1) = 0 import theirs",
            "another definition",
        ),
        ("integer n define exp(0) = 0 and exp(n + 1) = 0", "already has"),
        ("let a = a + 1", "not declared"),
        ("integer n real n", "already has"),
        ("import mine", "there is no mine.proof"),
        ("import nowhere", "there is no nowhere.proof"),
        ("format 3", "formats 1 and 2"),
        ("", "holds no theorem"),
        ("theorem t show 1 == 1 by exp_add(q = 1)", "no variable 'q'"),
        ("theorem t show " + "for k: " * 99 + "1 == 1", "not declared"),
        ("integer k theorem t show " + "for k: " * 99 + "1 == 1", "limit"),
        ("real x let a0 = x " + "".join(f"let a{i + 1} = a{i}*a{i} " for i in range(60)), "limit"),
        ("theorem t show 9^9^9^9 > 0 by arithmetic", "limit"),
        ("#" * 2**21, "limit"),
        (b"theorem \xff\xfe", "line"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_files_get_one_line(check, tmp_path, text, message):
    (tmp_path / "theirs.proof").write_text("integer n define F(0) = 1 and F(n + 1) = 1")
    result = check(text if isinstance(text, bytes) else text + "\n")
    assert (result.status, result.err.count("\n")) == (2, 1), result.out
    assert message in result.err or isinstance(text, bytes)


def test_files_import_their_neighbours_but_not_in_a_circle(check):
    assert (
        check(
            "real x theorem square_sign show x^2 >= 0 by arithmetic", name="base_facts.proof"
        ).status
        == 0
    )
    assert (
        check(
            "import base_facts real y theorem t show (y + 1)^2 >= 0 by square_sign(x = y + 1)"
        ).status
        == 0
    )
    result = check("import mine", name="base_facts.proof")
    assert (result.status, "circle" in result.err) == (2, True)


def test_a_users_own_definition_is_printed_with_the_theorem(check):
    result = check(
        "integer P, N define C(0, N) = 7 and C(P + 1, N) = 7 theorem t show C(4, 2) == 7 by "
        "arithmetic"
    )
    assert result.status == 0
    assert "defining: for all integer N: C(0, N) == 7" in result.out


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_files_as_editors_save_them(check, end, encoding):
    text = "# Gauß\n\nreal x\ntheorem t\n\tshow x^2 >= 0  \n\tby arithmetic".replace("\n", end)
    result = check(text.encode(encoding))
    assert (result.status, "t: for all real x: x^2 >= 0" in result.out) == (0, True)


WORDS = re.findall(
    r"\S+",
    """theorem t show 1 == 2 , given have by arithmetic auto induction on n x k f from varying
    cases termwise in for if : base step square ( ) [ ] = -> .. 0 + / Sum( diff( E( define let F
    and hypothesis exp_add sum_last using""",
)
VALID = re.findall(
    r"\S+",
    """given n >= 0 show n == n + 1 have for k in 0 .. n : k <= n by arithmetic
    by induction on n , cases on n == 0 , sum_last ( f = k -> k , m = 0 )""",
)


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.integers(9, len(VALID)), st.integers(0, 2), st.sampled_from([*WORDS, ""])),
        max_size=3,
    )
)
def test_no_edit_of_a_proof_makes_a_false_theorem_pass(tmp_path_factory, edits):
    words = list(VALID)
    for place, removed, word in edits:
        words[place + 1 : place + 1 + removed] = [word]
    path = tmp_path_factory.getbasetemp() / "fuzzed.proof"
    path.write_text("integer n, k real x array f theorem false " + " ".join(words))
    try:
        assert not ep.check(path).ok
    except ep.InputError as error:
        assert "column" in str(error)
