"""JSON integers of any length up to the limit."""

import json
from pathlib import Path

import pytest

import exactperc as ep
from exactperc.files.documents import parse_json

LONG = "1" + "0" * 4999


def test_long_integers_are_read_up_to_the_limit():
    assert parse_json(f"[{LONG}, -{LONG}, 7]", "a.json") == [10**4999, -(10**4999), 7]
    assert parse_json("9" * 100_000, "a.json") == 10**100_000 - 1
    with pytest.raises(ep.LimitError, match=r"a number in a\.json is 100,001, past the limit"):
        parse_json("9" * 100_001, "a.json")


def test_a_network_may_hold_one(run, tmp_path):
    path = tmp_path / "network.json"
    path.write_text(f'{{"layers": [{{"W": [[{LONG}]]}}], "x": [1e-4999], "label": 1}}')
    assert run("gradient", path, "--json").json["loss"] == "0.12692801104297249644"


def with_one_long_integer(value):
    """Every way of putting one in the place of a member, or of a list's first entry."""
    yield from ("LONG", ["LONG"])
    if isinstance(value, dict):
        for key, member in value.items():
            yield from (value | {key: changed} for changed in with_one_long_integer(member))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in with_one_long_integer(value[0]))


@pytest.mark.parametrize(
    ("command", "sample"),
    [
        ("gradient {}", "../examples/network.json"),
        ("check {}", "kernel/saved/quasi-complete-v1.json"),
        ("check {}", "kernel/saved/dichotomies-v1.json"),
        ("check {}", "kernel/saved/labellings-v1.json"),
        ("conform {} -- true", "testing/version-1.json"),
    ],
)
def test_one_in_the_wrong_place_is_no_crash(run, tmp_path, command, sample):
    path = tmp_path / "long.json"
    for document in with_one_long_integer(json.loads((Path(__file__).parent / sample).read_text())):
        path.write_text(json.dumps(document).replace('"LONG"', LONG))
        result = run(*(word.format(path) for word in command.split()))
        assert result.status < 4 and "set_int_max" not in result.out + result.err, document
