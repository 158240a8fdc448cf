"""Input past a stated limit is refused, under a cap on memory and time."""

import json
import os
import subprocess
import sys

import pytest

UNIT = {"W": [[1]], "activation": "tanh"}
NETWORK = {"layers": [{"W": [[1]]}], "x": [1], "label": 1}

FILES = {
    "small.csv": "1,2,a\n3,5,b\n",
    "exponent.csv": "x,y\n1e999999999,0\n1,1\n",
    "long.csv": f"x,y\n{'7' * 100_001},0\n1,1\n",
    "wide.csv": ("1," * 100_001 + "1\n") * 2,
    "nested.json": "[" * 100_000 + "]" * 100_000,
    "deep.json": json.dumps(NETWORK | {"layers": [UNIT] * 1_000 + NETWORK["layers"]}),
    "exponent.json": json.dumps(NETWORK | {"x": ["1e999999999"]}),
    "saturated.json": json.dumps(NETWORK | {"x": ["1e2000"]}),
}
REFUSALS = {
    "count 1e8 5e7": "--digits",
    "count 1e999999999 2": "exponent of P",
    "count 1..1e9 2": "1,000,000",
    "probability 1e8 4e7 --exact": "--digits",
    "tail 1e20 5": "n is",
    "tail 10 5 --digits 10001": "10,000",
    "window 1e19": "N is",
    "separable exponent.csv": "100,000",
    "separable long.csv": "100,000",
    "separable wide.csv": "number of columns",
    "separable huge.csv": "2,147,483,648 bytes",
    "capacity 2001": "2,000",
    "capacity 2 --trials 1e8": "10,000,000",
    "capacity 2 --sizes 1e9": "20,000",
    "arcs --angles " + ",".join(["1"] * 5_001): "5,000",
    "volume small.csv --samples 1e10": "1,000,000,000",
    "train small.csv --max-updates 1e9": "100,000,000",
    "train small.csv --start 1e-9999,0": "8,192",
    "gradient nested.json": "64 levels",
    "gradient deep.json": "number of layers",
    "gradient exponent.json": "100,000",
    "gradient saturated.json": "1e1000",
}

# One process takes every case, since starting one costs more than any refusal.
CAPPED = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from exactperc.cli.main import main
for line in sys.stdin:
    with contextlib.redirect_stderr(io.StringIO()) as message:
        try:
            main(line.split())
        except SystemExit as stop:
            print(json.dumps([stop.code, message.getvalue()]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_input_past_each_limit_is_refused(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(2**31 + 1)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input="\n".join(REFUSALS),
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # Each thread reserves address space.
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    for (line, cause), reply in zip(REFUSALS.items(), done.stdout.splitlines(), strict=True):
        status, message = json.loads(reply)
        assert status == 2 and message.count("\n") == 1, line
        assert "limit" in message and cause in message, line
