import numba
import pytest

from exactperc.exact.compiled import compiled


def double(n):
    return 2 * n


def test_only_a_long_job_or_many_short_ones_are_worth_compiling(monkeypatch):
    monkeypatch.setattr(numba, "njit", lambda **options: lambda function: "machine code")
    assert compiled(double).suited_to(10) == "machine code"
    function = compiled(double)
    forms = [function.suited_to(0.1) for _ in range(100)]
    assert (forms[0], forms[-1], function(4)) == (double, "machine code", 8)


def test_code_still_compiles_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    with pytest.raises(RuntimeError):
        numba.njit(cache=True)(double)
    assert compiled(double).native(21) == 42
