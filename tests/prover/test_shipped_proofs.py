"""The shipped theorems hold on numbers, and neither the search nor the kernel takes false ones."""

import random
from itertools import chain, islice
from pathlib import Path

import pytest

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.terms import Term
from exactperc.kernel.rejection import Rejected
from exactperc.prover.library import Library
from exactperc.prover.syntax.formats import FIRST_NAMES
from tests.logic.instances import instance
from tests.logic.variants import false_variants
from tests.prover.shipped import FILES, LIBRARY, is_accepted, written

FIRST_RELEASE = Path(__file__).with_name("version-1")
ELEMENTARY = [(file, name) for file, name in written() if name in FIRST_NAMES]


@pytest.mark.parametrize(("file", "name"), ELEMENTARY)
def test_each_elementary_theorem_holds_on_concrete_numbers(file, name):
    for seed in range(8):
        env, conclusion_holds = instance(written()[file, name][0].formula, random.Random(seed))
        assert conclusion_holds, env


@pytest.mark.parametrize(("file", "name"), ELEMENTARY)
def test_false_variants_are_rejected(file, name):
    formula, theorem = written()[file, name][0].formula, LIBRARY.shipped(file).theorems[name]
    assert is_accepted(file, name, formula)
    variants = [first for found in false_variants(formula).values() for first in islice(found, 1)]
    assert variants
    for variant in variants:
        assert not is_accepted(file, name, variant)
        # That was the search giving up. The kernel must also refuse the true proof of it.
        with pytest.raises(Rejected, match="another statement"):
            rules.restate(theorem, variant)
        with pytest.raises(Rejected, match="not the statement"):
            rules.publish_as(variant, theorem, rules.assume)


def test_the_kernel_rejects_each_algebraic_step_once_it_is_made_false(monkeypatch):
    steps, combine = [], rules.combine
    monkeypatch.setattr(rules, "combine", lambda *a, **k: steps.append((a, k)) or combine(*a, **k))
    Library().shipped("cover")
    assert len(steps) > 500
    for (goal, *certificate), keywords in steps:
        left, right = goal.args
        for wrong in (Term(goal.head, left + 1, right), Term(goal.head, left, right + 1)):
            with pytest.raises(Rejected):
                combine(wrong, *certificate, **keywords)


@pytest.mark.parametrize("file", FILES)
def test_every_shipped_file_replays(file):
    theory = LIBRARY.shipped(file)
    assert not any(theory.theorems[name].assumptions for name in theory.own)


def test_no_two_shipped_theorems_share_a_name():
    names = [name for _, name in written()]
    assert len(set(names)) == len(names)


def test_the_proofs_of_the_first_release_still_replay():
    library = Library()
    theories = [library.load(path) for path in FIRST_RELEASE.glob("*.proof")]
    assert {*chain.from_iterable([*t.own, *t.definitions] for t in theories)} == FIRST_NAMES


@pytest.mark.parametrize("path", sorted(FIRST_RELEASE.glob("*.proof")), ids=lambda path: path.stem)
def test_a_file_of_the_first_release_replays_on_todays_shipped_files(path, tmp_path):
    (tmp_path / "mine.proof").write_bytes(path.read_bytes())
    assert LIBRARY.load(tmp_path / "mine.proof").own


@pytest.mark.parametrize("path", sorted(FIRST_RELEASE.glob("*.proof")), ids=lambda path: path.stem)
def test_a_shipped_file_keeps_the_theorems_that_it_first_gave(path):
    then, now = Library(lazy=True).load(path), LIBRARY.shipped(path.stem)
    for name in FIRST_NAMES & then.theorems.named.keys():
        assert now.theorems[name].formula is then.theorems[name].formula
    # A new name that did not give way could hide a user's own.
    assert (
        now.theorems.named.keys() - now.borrowed_theorems
        == then.theorems.named.keys() - then.borrowed_theorems
    )
