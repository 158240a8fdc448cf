import random
import re
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.prover.library import SHIPPED
from tests.logic.instances import instance
from tests.prover.shipped import FILES, LIBRARY, false_variants, is_accepted, written_proofs

THEOREMS = [
    (file, name)
    for file in FILES
    for name in re.findall(r"^theorem (\w+)", (SHIPPED / f"{file}.proof").read_text(), re.MULTILINE)
]


@pytest.mark.parametrize(("file", "name"), THEOREMS)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6))
def test_each_theorem_holds_on_concrete_numbers(file, name, seed):
    env, conclusion_holds = instance(
        LIBRARY.shipped(file).theorems[name].formula, random.Random(seed)
    )
    assert conclusion_holds, env


@pytest.mark.parametrize(("file", "name"), THEOREMS)
def test_false_variants_are_rejected(file, name):
    formula = written_proofs(file)[name].formula
    assert is_accepted(file, name, formula)
    variants = [first for found in false_variants(formula).values() for first in islice(found, 1)]
    assert variants
    assert not any(is_accepted(file, name, variant) for variant in variants)
