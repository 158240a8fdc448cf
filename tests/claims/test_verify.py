import shutil

import pytest

import exactperc as ep
from exactperc.claims.catalogue import CLAIMS, cover, gradients, instances
from exactperc.claims.report import Report
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.terms import relation
from exactperc.prover import library
from tests.claims.reading import read, regrouped

KEY = [
    *("two-layer-gradients", "field-normalization", "cover-recursion", "cover-closed-form"),
    *("half-at-capacity", "capacity-threshold", "hard-sign-gradient"),
]


def test_the_key_claims_are_proved_and_the_command_agrees_with_python(run, everything):
    result = run("verify", "--json")
    assert result.status == 0
    assert result.json == Report(everything.claims[:7]).to_json()
    assert [claim["id"] for claim in result.json["claims"]] == KEY
    for claim in result.json["claims"]:
        assert (claim["key"], claim["verdict"], claim["level"]) == (True, "verified", "proved")
        assert claim["assumptions"]


@pytest.fixture(scope="module")
def everything():
    return ep.verify(all=True)


def test_every_claim_and_every_counterexample(everything):
    report = everything
    assert report.ok
    assert len(report.claims) == 27
    for finding in report.claims:
        assert finding.levels[0] != "sampled"
        assert finding.needs_caveat == any(shown for _, shown in finding.caveats)
    assert "43/64" in str(report)


def test_the_report_prints_the_kernels_theorem_and_its_axioms(run):
    text = run("verify", "half-at-capacity").out
    assert "for all integer N: if N >= 1, then C(2*N, N)/2^(2*N) == 1/2" in text
    assert "axioms: " in text and "sum_last" in text
    assert "C(0, N) == 1" in text


def test_the_report_is_short_until_it_is_asked_for_evidence(everything):
    key = Report(everything.claims[:7]).to_text()
    assert key.count("\n") < 50 and "Sum(" not in key
    assert key.index("C(P,N) is Cover's count") < key.index("C(P+1,N)")
    assert all(
        " ".join(f.claim.statement.split()) in " ".join(key.split()) for f in everything.claims[:7]
    )
    full = Report(everything.claims, full=True).to_text()
    assert full.count("axioms:") == full.count("separable(s, x, P, N) means") == 1
    assert Report(everything.claims[:1], full=True).to_text().count("Sum(") <= 12


def test_a_level_is_that_of_the_main_statement(everything):
    findings = {finding.id: finding for finding in everything.claims}
    for name in ("gardner-volume", "vanishing-volume", "structured-patterns"):
        assert findings[name].theorems and findings[name].to_json()["level"] == "certified"
    for name in (
        *("cover-recursion", "cover-closed-form", "half-at-capacity", "capacity-threshold"),
        *("realizable-probability", "two-dimensions", "typical-not-every"),
    ):
        assert findings[name].level == "proved" and "signs(" in findings[name].evidence[0].detail


def test_what_is_printed_reads_back_as_the_kernels_theorem(everything):
    for stated in (stated for finding in everything.claims for stated in finding.theorems):
        meanings = [meaning.text for meaning in stated.meanings]
        terms = [stated.theorem.formula, *(meaning.binder for meaning in stated.meanings)]
        assert regrouped(read(stated.text, meanings, terms)) is regrouped(stated.theorem.formula)


def test_reading_back_notices_a_wrong_abbreviation(everything):
    stated = everything.claims[0].theorems[0]
    meanings = [meaning.text.replace("tanh", "sinh") for meaning in stated.meanings]
    terms = [stated.theorem.formula, *(meaning.binder for meaning in stated.meanings)]
    assert regrouped(read(stated.text, meanings, terms)) is not regrouped(stated.theorem.formula)


@pytest.fixture
def proofs(tmp_path, monkeypatch):
    folder = shutil.copytree(library.SHIPPED, tmp_path / "proofs")
    monkeypatch.setattr(library, "SHIPPED", folder)
    return folder


HALF = "  given N >= 1\n  show C(2*N, N)/2^(2*N) == 1/2\n  by duality(P = 2*N, N = N)"


@pytest.mark.parametrize(
    ("file", "old", "new", "claim", "reason"),
    [
        ("cover", HALF, "  show 1 == 1 by arithmetic", "half-at-capacity", "and the claim needs"),
        ("cover", HALF, HALF.replace("N >= 1", "N >= 1, N <= 9"), "half-at-capacity", "N <= 9"),
        ("cover", HALF, HALF.replace("1/2", "1/3"), "half-at-capacity", "is not proved"),
        (
            "cover",
            "theorem half_at_capacity",
            "theorem other",
            "half-at-capacity",
            "has no theorem",
        ),
        ("sums", "theorem sifting", "theorem ???", "half-at-capacity", "sums.proof, line"),
        ("sign", "given h != 0\n  show diff", "show diff", "hard-sign-gradient", "is not proved"),
        ("gradients", "*(1 - a(p)^2)*x[q]", "*x[q]", "two-layer-gradients", "is not proved"),
    ],
)
def test_a_tampered_proof_fails_its_claim(run, proofs, file, old, new, claim, reason):
    path = proofs / f"{file}.proof"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    result = run("verify", claim, "--json")
    (found,) = result.json["claims"]
    assert (result.status, found["id"], found["verdict"], found["level"]) == (
        3,
        claim,
        "undecided",
        None,
    )
    assert reason in " ".join(found["failures"])


def test_redefining_the_count_fails_the_claim(run, proofs):
    (proofs / "cover.proof").write_text(
        "import functions integer P, N define C(0, N) = 1 and C(P + 1, N) = 2^P "
        "theorem half_at_capacity given N >= 1 show C(2*N, N)/2^(2*N) == 1/2 by arithmetic"
    )
    assert run("check", proofs / "cover.proof").status == 0
    result = run("verify", "half-at-capacity")
    assert (result.status, "is about another C" in result.out) == (3, True)


def test_a_missing_file_fails_only_the_claims_that_need_it(run, proofs):
    (proofs / "sign.proof").unlink()
    result = run("verify", "hard-sign-gradient", "field-normalization", "--brief")
    assert result.status == 3
    assert "hard-sign-gradient   undecided" in result.out
    assert "field-normalization  verified" in result.out


@pytest.mark.parametrize(
    ("module", "name", "fault", "claim"),
    [
        (cover, "cover_count", lambda P, N: 2**P, "cover-closed-form"),
        (cover, "head_sum", lambda *arguments: 1, "half-at-capacity"),
        (cover, "generic_points", lambda P, N: [[1] * N] * P, "cover-recursion"),
        (gradients, "_central_difference", lambda *arguments: "0.25", "two-layer-gradients"),
    ],
)
def test_a_failed_instance_refutes_its_claim(run, monkeypatch, module, name, fault, claim):
    monkeypatch.setattr(module, name, fault)
    result = run("verify", claim, "--json")
    assert (result.status, result.json["claims"][0]["verdict"]) == (1, "refuted")


def test_the_enumeration_does_not_use_covers_formula(monkeypatch):
    import exactperc.counting.cover

    monkeypatch.setattr(exactperc.counting.cover, "_count", None)
    assert len(instances.regions(instances.generic_points(6, 3))) == 32


def test_general_position_is_checked():
    assert not instances.in_general_position(instances.REPEATED_DIRECTION)


def test_an_unknown_claim(run):
    result = run("verify", "half-at-capacty")
    assert (result.status, "did you mean half-at-capacity" in result.err) == (2, True)
    assert set(KEY) < set(CLAIMS)


def test_a_tactic_that_proves_something_else_proves_no_claim(monkeypatch):
    trivial = rules.combine(relation(0, "==", 0))
    monkeypatch.setattr(library, "following", lambda proof: lambda context, goal: trivial)
    (finding,) = ep.verify("hard-sign-gradient").claims
    assert finding.verdict == "undecided" and "not the statement" in finding.failures[0]
