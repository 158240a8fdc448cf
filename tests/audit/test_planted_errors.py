import random

import pytest

import exactperc as ep
from tests.audit.planting import DOCUMENTS, errors, line_of, written


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_notes_are_verified_as_written(name, tmp_path):
    (tmp_path / name).write_text(written(name), encoding="utf-8")
    statuses = {formula.line: formula.status for formula in ep.audit(tmp_path / name).formulas}
    assert statuses == {
        line_of(number): "verified" if twin else "definition"
        for number, (_, latex, twin) in enumerate(DOCUMENTS[name])
        if latex
    }


def test_planted_errors_are_refuted_on_their_line(tmp_path):
    sample, statuses = random.Random(14).sample(list(errors()), 60), []
    for error in sample:
        (tmp_path / error.name).write_text(written(error.name, error), encoding="utf-8")
        formulas = ep.audit(tmp_path / error.name).formulas
        statuses += [f.status for f in formulas if f.line == line_of(error.entry)]
    assert {error.kind for error in sample} == {"sign", "digit", "exponent", "index", "bound"}
    assert "verified" not in statuses
    assert statuses.count("refuted") >= 0.95 * len(sample)
