import json
import math
from decimal import Decimal
from fractions import Fraction
from functools import partial
from hashlib import sha256
from operator import mul
from pathlib import Path

import jsonschema
import mpmath
import pytest
import z3
from hypothesis import given
from hypothesis import strategies as st

import exactperc as ep
from exactperc.testing import conform, make_vectors, write_vectors
from exactperc.testing.adapter import arguments
from exactperc.testing.suites import SUITES
from exactperc.testing.vectors import read_vectors, schema
from tests.testing.layers import LAYERS

SAMPLE = Path(__file__).with_name("version-1.json")

mp = mpmath.MPContext()
mp.dps = 700


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write_vectors(tmp_path_factory.mktemp("vectors") / "new")


def test_files_meet_the_schema_and_read_back(paths):
    jsonschema.Draft202012Validator.check_schema(schema())
    validator = jsonschema.Draft202012Validator(schema())
    assert [path.stem for path in paths] == list(SUITES)
    for path in paths:
        validator.validate(document := json.loads(path.read_text()))
        assert len(read_vectors(path)["cases"]) == len(document["cases"])
        assert all(set(case["flags"]) <= document["flags"].keys() for case in document["cases"])
    document["cases"][0]["expected"] = 3
    assert not validator.is_valid(document)


def test_inputs_are_doubles_written_in_full(paths):
    def texts(value):
        if isinstance(value, list):
            return [text for entry in value for text in texts(entry)]
        return [value] if isinstance(value, str) else []

    for path in paths:
        for case in read_vectors(path)["cases"]:
            assert all(Decimal(t) == float(t) for t in texts(list(case["input"].values())))


def test_the_same_seed_gives_the_same_bytes(paths):
    digests = [
        sha256(b"".join(path.read_bytes() for path in part)).hexdigest()[:16]
        for part in (paths[:12], paths[12:])
    ]
    assert digests == ["b2c5d933ce512bfe", "8f9c100427596e0b"]


def test_another_seed_changes_only_the_drawn_cases_and_their_ids():
    first, second = (make_vectors("binomial-cdf", seed=seed)["cases"] for seed in (0, 1))
    assert first[:-20] == second[:-20]
    assert not {case["id"] for case in first[-20:]} & {case["id"] for case in second}
    assert [case["input"] for case in first] != [case["input"] for case in second]


def tail(n, k, p, upper=False, log=False):
    p, chosen = mp.mpf(p), range(k + 1, n + 1) if upper else range(k + 1)
    if k < 0 or k >= n or p in (0, 1):
        total = mp.mpf((n * p > k) == upper)
    else:
        term, total = mp.binomial(n, chosen[0]) * p ** chosen[0] * (1 - p) ** (n - chosen[0]), 0
        for i in chosen:
            total, term = total + term, term * (n - i) * p / ((i + 1) * (1 - p))
    return mp.log(total) if log else total


def neuron_gradient(w, b, x, label):
    delta = mp.tanh(mp.fdot(w, x) + b) - label
    return {"w": [delta * value for value in x], "b": delta}


def neuron_update(w, b, x, label, eta):
    slopes = neuron_gradient(w, b, x, label)
    new = [old - eta * slope for old, slope in zip(w, slopes["w"], strict=True)]
    return {"w": new, "b": b - eta * slopes["b"]}


def two_layer_gradient(W, b, v, c, x, label):
    a = [mp.tanh(mp.fdot(row, x) + bias) for row, bias in zip(W, b, strict=True)]
    delta = mp.tanh(mp.fdot(v, a) + c) - label
    back = [delta * weight * (1 - out**2) for weight, out in zip(v, a, strict=True)]
    outer = [[slope * value for value in x] for slope in back]
    return {"W": outer, "b": back, "v": [delta * out for out in a], "c": delta}


def rosenblatt(X, y, bias):
    rows = [[sign * value for value in [*row, bias]] for row, sign in zip(X, y, strict=True)]
    w = [0] * len(rows[0])
    while any(sum(map(mul, w, row)) <= 0 for row in rows):
        for row in rows:
            if sum(map(mul, w, row)) <= 0:
                w = list(map(sum, zip(w, row, strict=True)))
    return {"weights": w[:-1], "bias": w[-1]}


def fields(X, bias):
    weights = z3.RealVector("w", len(X[0]) + 1)
    return [z3.Sum(list(map(mul, weights, map(Fraction, [*row, bias])))) for row in X]


def separable(X, y, bias):
    return z3.Solver().check(*(h > 0 for h in map(mul, fields(X, bias), y))) == z3.sat


def dichotomies(X, bias):
    regions, solver = [[]], z3.Solver()
    for h in fields(X, bias):
        halves = ([*region, side] for region in regions for side in (h > 0, h < 0))
        regions = [half for half in halves if solver.check(*half) == z3.sat]
    return len(regions)


INDEPENDENT = {
    "cover-count": lambda P, N: 2 * sum(math.comb(P - 1, i) for i in range(N)) if P else 1,
    "binomial-cdf": tail,
    "binomial-logcdf": partial(tail, log=True),
    "binomial-sf": partial(tail, upper=True),
    "binomial-logsf": partial(tail, upper=True, log=True),
    "neuron-loss": lambda h, label: mp.log(2 * mp.cosh(h)) - label * h,
    "neuron-gradient": neuron_gradient,
    "neuron-update": neuron_update,
    "two-layer-gradient": two_layer_gradient,
    "perceptron-training": rosenblatt,
    "separability": separable,
    "dichotomy-count": dichotomies,
    **LAYERS,
}


@pytest.mark.parametrize("name", SUITES)
def test_an_independent_implementation_is_right_to_half_an_ulp(name):
    skip = ["large-n"] if name.startswith("binomial") else []
    ulps = None if name == "cover-count" else 0.5
    result = conform(name, INDEPENDENT[name], ulps=ulps, skip=skip)
    assert result, result
    assert result.passed > 20


def test_the_largest_tails_have_their_published_values():
    cases = {case["input"]["n"]: case for case in make_vectors("binomial-cdf")["cases"]}
    for n, digits in [
        (2**31, "0.5000086088498456127"),
        (10**12, "6.637149375082524743"),
        (10**18, "0.022750132002170"),
    ]:
        assert cases[str(n)]["expected"]["decimal"].startswith(digits)
    assert arguments(cases["100000000"]["input"]) == {"n": 10**8, "k": 3 * 10**7, "p": 0.3}


def test_a_saved_version_1_suite_opens():
    assert conform(SAMPLE, partial(tail, log=True)).passed == 3


def test_a_scale_counts_only_in_version_2_and_only_by_default(tmp_path):
    number = {"exact": "0", "double": 0}
    case = {"id": "a", "flags": [], "input": {}, "expected": number, "ulps": 4, "scale": 1}

    def passes(value, version=2, scale=1, **options):
        document = {"format": "exactperc-vectors", "version": version, "suite": "mine"}
        (tmp_path / "a.json").write_text(
            json.dumps(document | {"cases": [case | {"scale": scale}]})
        )
        return bool(conform(tmp_path / "a.json", lambda: value, **options))

    assert passes(4 * math.ulp(1)) and not passes(5 * math.ulp(1))
    assert not passes(1e-16, version=1) and not passes(1e-16, ulps=4)
    for scale in -1, "1", math.inf, math.nan, None:
        with pytest.raises(ep.InputError, match="scale cannot be"):
            passes(0, scale=scale)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@given(
    st.sampled_from(list(places(json.loads(SAMPLE.read_text())))[1:]),
    st.sampled_from(
        [None, True, -1, 0.5, 10**400, math.nan, "", "nan", "1/0", "\x1b", [], [[]], {}]
    )
    | st.text(max_size=3),
)
def test_a_damaged_file_is_refused_or_still_judges(tmp_path_factory, place, junk):
    parent = document = json.loads(SAMPLE.read_text())
    for key in place[:-1]:
        parent = parent[key]
    parent[place[-1]] = junk
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(document))
    try:
        text = str(result := conform(path, lambda **inputs: 12345.0))
    except ep.InputError as error:
        text = str(error)
    else:
        assert result.passed == 0
    assert "\x1b" not in text


def test_the_command(run, tmp_path):
    assert run("vectors", "--schema").json == schema()
    assert run("vectors").status == 2
    (tmp_path / "file").touch()
    assert "cannot make the folder" in run("vectors", "--out", tmp_path / "file").err
    assert all(name in run("conform", "--help").out for name in SUITES)
