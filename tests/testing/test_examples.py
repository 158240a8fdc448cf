import runpy
import shutil
from pathlib import Path

import pytest
import scipy

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def output(capsys):
    def of(name):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return of


def test_scipy(output):
    text = output("scipy_binomial.py")
    assert text.count("passed") == 4
    assert "n=10, k=3" not in text
    if scipy.__version__.startswith("1.17."):  # A later release may mend these.
        assert "binom.cdf: 41 passed, 1 failed\n  n=1075, k=38, p=0.5: value is 0.0" in text
        assert "n=4999, k=499, p=0.5: value is -inf" in text
        assert "n=205, k=199, p=0.01: value is -inf" in text
        assert "n=100000000, k=30000000, p=0.3: value is 0.570" in text
        assert "n=2147483648, k=1073741824, p=0.5: value is nan" in text


def test_scikit_learn(output):
    training, separability = output("sklearn_classifier.py").split("\n\n")
    assert training.endswith("failed  0")
    assert "separability/timestamps" in separability


def test_pytorch(output):
    pytest.importorskip("torch")
    text = output("torch_two_layer.py")
    assert "within its rounding-error bound" in text
    assert "failed  3 (3 saturated)" in text


def test_javascript(run):
    assert shutil.which("node"), "this example needs Node.js"
    command = "conform", "neuron-loss", "--json", "--", "node", EXAMPLES / "neuron_loss.js"
    assert run(*command, "stable").status == 0
    failed = {failure["id"] for failure in run(*command, "plain").json["failures"]}
    assert failed >= {"neuron-loss/eighteen", "neuron-loss/past-cosh"}


def test_pytorchs_layers(output):
    pytest.importorskip("torch")
    reports = output("torch_layers.py").strip().split("\n\n")
    assert len(reports) == 16 and not any("ordinary" in report for report in reports)
    assert all(report.splitlines()[2].endswith(" 0") for report in reports[0::4] + reports[1::4])
    assert "logits=[25.0, -25.0, -26.0], label=0" in reports[2] and "x=-9.0" in reports[3]
