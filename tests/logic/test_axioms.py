import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.domain import conditions
from tests.logic.instances import instance
from tests.logic.semantics import holds


@pytest.mark.parametrize("name", AXIOMS)
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6))
def test_each_axiom_holds_on_concrete_numbers(name, seed):
    env, conclusion_holds = instance(AXIOMS[name], random.Random(seed))
    assert conclusion_holds, env


@pytest.mark.parametrize("name", sorted(set(AXIOMS) - {"locally_constant"}))
def test_no_axiom_speaks_of_an_undefined_value(name):
    assert all(holds(condition, {}) for condition in conditions(AXIOMS[name]))
