"""Each formula is true as its author means it, and false if it is read in some likely other way."""

import pytest

IDENTITIES = r"""
2ab + a^2 + b^2 = (a+b)^2
\frac12 x + \tfrac{1}{2}x = x
{a \over b} + 1 = \dfrac{a+b}{b}
\left( x + 1 \right)\bigl[x - 1\bigr] = x^2 - 1
p(1-p) = p - p^2
\sinh 2x = 2\sinh x \cosh x
\tanh^2 h + 1/\cosh^2 h = 1
\log(2\cosh h) = \log 2 + \log\cosh h
\mathrm{e}^{a}e^b = \exp(a+b)
exp(2x) = exp(x)^2
\operatorname{sigmoid}(x) + \text{sigmoid}(-x) = 1
\log_2 8 = 3
|x|^2 = x^2
\lvert -3 \rvert = 3
1{,}000 \times 5\% = 50
2\frac{1}{2} = 2.5
1/3 = 0.333
\sqrt{2} \approx 1.414
4! = 24
\binom{n}{2} = \frac{n(n-1)}{2}
{5 \choose 2} = 10
\left(\genfrac{}{}{0pt}{}{5}{2}\right) = 10
\genfrac(){0pt}{}{6}{3} = 20
\frac{d}{dx} x^3 = 3x^2
\frac{\mathrm{d}^2}{\mathrm{d}x^2} \left[x^3 + x\right] = 6x
\frac{\partial^2 (x^2 y)}{\partial x \partial y} = 2x
\partial_x (xy) = y
\tanh'(h) = 1 - \tanh^2(h)
(x^2 + 1)' = 2x
\left. \frac{d}{dx} x^2 \right|_{x=3} = 6
\int 2x \, dx = x^2 + C
\sum_{k=1}^n (2k - 1) = n^2
\sum_{1 \le k \le n} 2 = 2n
\sum_{k<n} 2^k = 2^n - 1
1 + 2 + \cdots + n = \frac{n(n+1)}{2}
\sum_i (a_i + b_i) = \sum_i a_i + \sum_j b_j
\sum_j \delta_{ij} x_j = x_i
\sum_{s = \pm 1} e^{sh} = 2\cosh h
\frac{\partial}{\partial w_j} \sum_i w_i x^{(m)}_i = x^{(m)}_j
\frac{\partial}{\partial w_j} \sum_i w_i \xi^\mu_i = \xi^\mu_j
\mathbf{a} \cdot \mathbf{b} = \sum_i a_i b_i
\|\vec v\|^2 = \vec v^\top \vec v
\nabla_w (w^T x) = x
\nabla_{\mathbf{x}} \|\mathbf{x}\|_2^2 = 2\mathbf{x}
(\mathbf{A}\mathbf{B})^\top = \mathbf{B}^\top \mathbf{A}^\top
(1, 2) \cdot (3, 4) = 11
\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \begin{pmatrix} 1 \\ 0 \end{pmatrix} = (1, 3)^\top
θ(β + 1) = θβ + θ
\int_0^1 x^2 \,\mathrm{d}x = \frac13
\lim_{n \to \infty} \frac{1}{n} = 0
""".strip().splitlines()


@pytest.mark.parametrize("formula", IDENTITIES)
def test_an_identity_is_verified(audit, formula):
    assert [found.status for found in audit(f"${formula}$")] == ["verified"]


@pytest.mark.parametrize(
    "formula",
    [
        r"\mathbb{E}[X + Y] = \mathbb{E}[X] + \mathbb{E}[Y]",
        r"\det(\mathbf{A}\mathbf{B}) = \det \mathbf{A} \det \mathbf{B}",
        r"\frac{d}{dx}[f(x) g(x)] = f'(x) g(x) + f(x) g'(x)",
        r"e^x \approx 1 + x",
        r"\unknown{x} + 1 = 2x",
        r"2(x + 1 = 2x + 2",
        r"1 + 3 + \dots + (2n - 1) = n^2",
        r"2^{10} \equiv 1 \pmod{11}",
    ],
)
def test_what_is_not_understood_is_unread_and_says_why(audit, formula):
    (found,) = audit(f"${formula}$")
    assert (found.status, bool(found.reason)) == ("unread", True)


def test_matrices_do_not_commute(audit):
    (found,) = audit(r"$\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}$")
    assert found.status != "verified"
    (found,) = audit("For matrices $A$ and $B$, $(A+B)^2 = A^2 + 2AB + B^2$.")
    assert found.status != "verified"
