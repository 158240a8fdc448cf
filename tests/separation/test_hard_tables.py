"""Tables that defeat a plain guess must still never need the exact search on many rows."""

import numpy as np
import pytest

import exactperc as ep
from benchmarks import hard_tables
from exactperc.geometry.separation import analysis, search


@pytest.fixture(autouse=True)
def no_long_exact_search(monkeypatch):
    nearest_point = search.nearest_point

    def only_tiny(rows, *arguments, **options):
        assert len(rows) * len(rows[0]) <= 100
        return nearest_point(rows, *arguments, **options)

    monkeypatch.setattr(search, "nearest_point", only_tiny)


@pytest.mark.parametrize("family", hard_tables.SIZES, ids=lambda family: family.__name__)
@pytest.mark.filterwarnings("error")
def test_each_family_is_certified_without_it(family):
    random = np.random.default_rng(0)
    X = family(
        random, 200, 16 if family in (hard_tables.powers, hard_tables.powers_of_years) else 25
    )
    for name, points, y in hard_tables.labelled(random, X):
        result = ep.separate(points, y, bias=True)
        assert ep.check(result.certificate).ok and ep.check(result.kind_certificate).ok
        if name == "telltale":
            assert set(np.flatnonzero(points[:, -1])) <= set(result.separated_rows)


@pytest.mark.parametrize("degree", [12, 30])
def test_a_polynomial_separates_exactly_if_the_label_changes_at_most_its_degree(degree):
    x = [[f"{1900 + i}.5"] for i in range(3 * degree + 6)]
    for changes, kind in ((degree, "complete"), (degree + 1, "overlap")):
        y = [min(i // 3, changes) % 2 for i in range(len(x))]
        assert ep.separate(x, y, bias=True, degree=degree).kind == kind


def test_a_long_table_is_settled_on_a_sample(monkeypatch):
    monkeypatch.delattr(analysis, "find_partition")
    random = np.random.default_rng(0)
    X, y = hard_tables.proportions(random, 900, 12), random.integers(0, 3, 900)
    results = ep.separate_classes(X, y, bias=True)
    assert [each.kind for each in [*results, results.joint]] == ["overlap"] * 4
    assert ep.check(results.certificate).ok and ep.check(results[0].certificate).ok


def test_a_label_that_only_the_rounding_error_tells():
    X = np.random.default_rng(0).random((300, 20))
    X = np.c_[X, X[:, 0] + X[:, 1]]
    error = np.array(
        [sum(row[:2]) - row[-1] for row in ep.separate(X, [1] * 300, bias=True).table.points]
    )
    y = np.where(error == 0, np.arange(300) % 2, error > 0)
    assert ep.separate(X, y, bias=True).separated_rows == np.flatnonzero(error).tolist()
