"""Auditing notes of growing length, and the score on planted errors."""

import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import exactperc as ep
from benchmarks.harness import command
from exactperc.auditing.judging.attempts import decide
from tests.audit.planting import errors, line_of, written

# Each section has numbers of its own, so that no verdict is reused.
SECTION = r"""
# Unit {k}

The field is $h = \sum_i w_i x_i + {k} b$, and the loss is $\ell = \log(2\cosh h) - \sigma h$. So
$$\frac{{\partial \ell}}{{\partial w_i}} = (\tanh h - \sigma) x_i, \quad
  \frac{{\partial \ell}}{{\partial b}} = {k}(\tanh h - \sigma).$$
The boundary is $\mathbf w \cdot \mathbf x + {k} = 0$.
We use $(x + {k})^2 = x^2 + {twice}x + {square}$.
"""


def afresh(path):
    decide.cache_clear()
    if not ep.audit(path, strict=True).ok:
        raise ArithmeticError("a formula was not verified")


def run(bench):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for count in (1, 10, 100, *[1000] * bench.long):
            path = folder / f"{count}.md"
            sections = (SECTION.format(k=k, twice=2 * k, square=k * k) for k in range(2, count + 2))
            path.write_text("".join(sections), encoding="utf-8")
            bench.compare(f"exactperc audit, {6 * count:,} formulas", command("audit", path))
            bench.compare("  audit()", partial(afresh, path))
        statuses = Counter()
        for error in errors():
            (folder / error.name).write_text(written(error.name, error), encoding="utf-8")
            formulas = ep.audit(folder / error.name).formulas
            statuses.update(f.status for f in formulas if f.line == line_of(error.entry))
        print(f"planted errors: {dict(statuses)}")
