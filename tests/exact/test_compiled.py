import errno
import signal
import subprocess
import sys

import numba
import pytest

from exactperc.exact.compiled import compiled


def double(n):
    return 2 * n


def test_only_a_long_job_or_many_short_ones_are_worth_compiling(monkeypatch):
    monkeypatch.setattr("exactperc.exact.dispatcher.dispatcher", lambda *_: "machine code")
    assert compiled(double).suited_to(10) == "machine code"
    function = compiled(double)
    forms = [function.suited_to(0.1) for _ in range(100)]
    assert (forms[0], forms[-1], function(4)) == (double, "machine code", 8)


def test_code_still_compiles_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    with pytest.raises(RuntimeError):
        numba.njit(cache=True)(double)
    assert compiled(double).native(21) == 42


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("share", [0, 0.5])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_is_cut_short_is_made_afresh(cache, suffix, share):
    compiled(double).native(1)
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    assert compiled(double).native(21) == 42
    later = compiled(double).native
    assert later(4) == 8 and later.stats.cache_hits


def test_a_full_disk_does_not_stop_a_job(cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile._open_for_write", full)
    assert compiled(double).native(21) == 42
    assert not list(cache.rglob("*.nb?"))


def test_ctrl_c_inside_a_callback_from_llvm_is_neither_lost_nor_harmful(cache, monkeypatch):
    from numba.core.codegen import JITCodeLibrary

    def interrupt(library, value):  # numba sets this in the callback that hands it the code.
        vars(library)["_compiled"] = value
        if value:
            signal.raise_signal(signal.SIGINT)

    function, before = compiled(double), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            watched = property(lambda library: vars(library)["_compiled"], interrupt)
            patch.setattr(JITCodeLibrary, "_compiled", watched, raising=False)
            function.native(1)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert function.native(21) == 42


def test_without_numba_every_loop_is_interpreted():
    script = """
import itertools, sys
sys.modules["numba"] = None
import exactperc as ep
cube = list(itertools.product((0, 1), repeat=4))
for method in "walk", "merge":
    assert ep.count_dichotomies(cube, bias=True, method=method) == 1882
from exactperc.geometry.dichotomies.walk import walk
assert walk.suited_to(100) is walk.interpreted
"""
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)
