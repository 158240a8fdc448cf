"""Finding formulas, and their lines, in each format."""

import json
import random

import pytest

import exactperc as ep
from exactperc.auditing import limits

SCRAPS = r"""x y i 2 0.5 + - = = < \approx ( ) [ ] { } ^ _ ' | \| , & \\ \frac \sum \int \lim d
\partial \nabla \mathbf \text \sqrt \log \dots \to \in \{ \} ! / \cdot \top \left \right \infty
\begin{pmatrix} \end{pmatrix} f(x) x_i \frac{d}{dx} \sum_i \mathbf{w} \hat"""


def places(formulas):
    return [(formula.line, formula.status[0]) for formula in formulas]


def test_markdown(audit):
    text = r"""# Title with $1 + 1 = 2$

It costs $5 and then $6, but \$7 is `$1 = 2$` and \(2 + 2 = 4\).

```python
x = "$2 + 2 = 5$"
```
<!-- $2 + 2 = 5$ -->
$$
1
+ 2
=
3
$$

```math
2 \cdot 3 = 7
```
> \[ 1 + 3
> = 4 \]

\begin{align*}
(x+1)^2 &= (x+1)(x+1) && \text{by definition} \\
  &= x^2 + 2x \\
  &\quad + 1, \qquad 3 + 3 = 7
\end{align*}
$2 \cdot 4$
$= 8$ $= 4 + 4$
"""
    lines = [1, 3, 12, 17, 20, 23, 24, 25, 28, 28]
    assert places(audit(text)) == list(zip(lines, "vvvrvvvrvv", strict=True))


def test_latex_with_macros_of_every_kind(audit, tmp_path):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\half}{\frac{1}{2}}")
    text = r"""\documentclass{article}
\input{macros}
\newcommand{\pd}[2][x]{\frac{\partial #2}{\partial #1}}
\def\sq#1{(#1)^2} \let\th\tanh
\DeclareMathOperator{\sgn}{sgn}
\newcommand{\be}{\begin{equation}} \newcommand{\ee}{\end{equation}}
\begin{document}
% $1 = 1 + 1$
\begin{verbatim} $1 = 1 + 1$ \end{verbatim}
\be \pd{\sq{x+1}} = 2x + 2 \label{eq:a=b} \ee
\begin{itemize} \item \emph{So $\half + \half = \sgn(3)$.} \end{itemize}
% exactperc: let $a = \th y$
\begin{eqnarray}
  \pd[y]{a} &=& 1 - a^2 \nonumber \\ % a comment = no formula
            &=& (1 - a)^2
\end{eqnarray}
\end{document}
"""
    formulas = audit(text, "notes.tex")
    assert places(formulas) == [(10, "v"), (11, "v"), (14, "v"), (15, "r")]
    assert formulas[0].text == r"\pd{\sq{x+1}} = 2x + 2"


def test_a_notebook_gives_cells_and_carries_definitions_across_them(audit):
    cells = [
        {"cell_type": "markdown", "source": ["Let\n", "$f(x) = x^2$."]},
        {"cell_type": "code", "source": "'$1 = 1 + 1$'"},
        {"cell_type": "markdown", "source": "Then\n\n$$f'(x) = 3x$$"},
    ]
    formulas = audit(json.dumps({"cells": cells}), "notes.ipynb")
    assert [(f.cell, f.line, f.status) for f in formulas] == [
        (1, 2, "definition"),
        (3, 3, "refuted"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_files(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("Café\r\n\r\n$2 + 2 = 5$\r\n".encode(encoding))
    assert places(ep.audit(tmp_path / "a.txt").formulas) == [(3, "r")]


@pytest.mark.parametrize(
    "formula",
    [
        r"\def\a{\a\a} \a = 1",
        r"\def\a#1{\a{#1#1}} \a x = 1",
        "{" * 500 + "1" + "}" * 500 + " = 1",
        "(" * 500 + "1" + ")" * 500 + " = 1",
        r"\sqrt" * 500 + " 1 = 1",
        "1 + " * limits.FORMULA_TOKENS + "1 = 1",
    ],
    ids=range(6),
)
def test_a_formula_past_a_limit_is_unread_and_the_audit_goes_on(audit, formula):
    first, second = audit(f"${formula}$\n\n$1 + 1 = 2$")
    assert (first.status, second.status) == ("unread", "verified")
    assert "limit" in first.reason


def test_definitions_that_double_do_not_explode(audit):
    steps = "".join(f"$a_{{{k + 1}}} = a_{{{k}}} + a_{{{k}}}$. " for k in range(35))
    assert audit(steps + "$2 a_{35} = a_{34} + a_0$")[-1].status != "verified"


def test_scrambled_formulas_never_crash(audit):
    parts = SCRAPS.split()
    draw = random.Random(0)
    lines = (" ".join(draw.choices(parts, k=draw.randint(2, 9))) for _ in range(1000))
    assert len(audit("\n\n".join(f"$$ {line} $$" for line in lines))) > 100
