import random
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.domain import conditions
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
