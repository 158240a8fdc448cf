import random
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.printing import show
from exactperc.kernel.rejection import Rejected
from tests.logic.instances import instance
from tests.logic.semantics import holds
from tests.logic.variants import false_variants

ABOUT_ANY_FUNCTION = {"locally_constant", "fundamental_theorem"}


@pytest.mark.parametrize("name", AXIOMS)
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6))
def test_each_axiom_holds_on_concrete_numbers(name, seed):
    env, conclusion_holds = instance(AXIOMS[name], random.Random(seed))
    assert conclusion_holds, env


@pytest.mark.parametrize("name", sorted(set(AXIOMS) - ABOUT_ANY_FUNCTION))
def test_no_axiom_speaks_of_an_undefined_value(name):
    assert all(holds(condition, {}) for condition in conditions(AXIOMS[name]))


@pytest.mark.parametrize("name", AXIOMS)
def test_the_same_check_refutes_a_false_variant_which_the_kernel_rejects(name):
    variant = next(chain.from_iterable(false_variants(AXIOMS[name]).values()))
    with pytest.raises(Rejected):
        rules.restate(rules.axiom(name), variant)


def test_the_axioms_are_word_for_word_those_of_the_manual():
    """Numbers cannot tell an axiom from a weaker one, or from one that fails only at an edge."""
    manual = (Path(__file__).parents[2] / "docs" / "trust.md").read_text(encoding="utf-8")
    for name, axiom in AXIOMS.items():
        assert f"\n{name}: {show(axiom).split(': ', 1)[-1]}\n" in manual
