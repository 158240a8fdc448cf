"""What a formula is taken for. Each case gives the first letter of each formula's status."""

import pytest

LETTERS = {"verified": "V", "refuted": "R", "undecided": "?", "unread": "U"}
LETTERS |= {"definition": "D", "condition": "C"}


def cases(table):
    rows = [row.split(" ", 1) for row in table.strip().splitlines()]
    return pytest.mark.parametrize(("expected", "text"), rows)


def statuses(audit, text):
    return "".join(LETTERS[formula.status] for formula in audit(text.replace(" / ", "\n\n")))


@cases(r"""
R We have $(a+b)^2 = a^2 + b^2$.
R $\log(x + y) = \log x + \log y$
R $\cosh^2 x - \sinh^2 x = 2$
R $\cosh^2 x + \sinh^2 x = 1$
R $2 + 2 = 5$
RC $\tanh x \ge x$ for $x \ge 0$.
DR $z = wx + b$ has $\partial z/\partial w = y$.
R $\sqrt 2 \approx 1.441$
R $\frac{d}{dx} x^3 = 3x$
R $\sum_{k=1}^n k = n^2$
R For all $x$, $e^x \ge 1 + 2x$.
DR Let $h = wx + b$. Then $\frac{\partial h}{\partial w} = b$.
DR Let $h = \sum_i w_i x_i$. Then $\partial h/\partial w_i = x_j$.
DR Let $f(x) = x^2$. Then $f'(3) = 9$.
VR $(x+1)^2 = x^2 + 2x + 1 = x(x + 2) + 2$
CCR Take $a = 2$ and $b = 3$. / Then $ab + 1 = 8$.
RC $|x| = -x$ for $x > 0$.
""")
def test_a_slip_is_refuted(audit, expected, text):
    assert statuses(audit, text) == expected


@cases(r"""
C $t = t + 1$
C $w = w - \eta g$
C $w \leftarrow w - \eta g$
C $x^2 - 5x + 6 = 0$
C $x^2 + 1 = 0$
C $2x + 3 = x + 5$
C $x^2 = x$
C $x(x + 1) = 2x + 6$
C $x_i \le x_j$
C We have $y_i(wx_i + b) \ge 1$ for all $i$.
? In integers $5/4 = 1$.
? So $\sqrt{s^2 n} = s\sqrt{n}$.
? The mean is $pq/(1 - q)^2 = q/p$.
C Solve $(x + 1)^2 = 4x$.
C $a^2 + b^2 = c^2$
C $\mathbf{w} \cdot \mathbf{w} = N$
C $m = \tanh(\beta m)$
C $\sin x = \cos x$
C $y(wx + b) \ge 1$
C If $(a+b)^2 = a^2 + b^2$, one of them vanishes.
C It is a common mistake to think that $(a+b)^2 = a^2 + b^2$.
C Modulo two, $1 + 1 = 0$.
U $i^2 = -1$
U $(1 + i)(1 - i) = 2$
? $2^{10} \approx 1000$
DC Let $L = (w - 3)^2$. At the minimum $\frac{dL}{dw} = 0$.
C $\frac{\partial L}{\partial w} = 0$
U $\frac{\partial L}{\partial w} = 2w$
DD Let $f(x) = x^2$. Now $f(x) = x^3$.
DU Let $y = x^2$. / # Growth / Now $\frac{dy}{dx} = y(1 - y)$.
CC Here $x = 2$. / The next line is $3x = 9$.
? $0.333 \times 3.142 \approx 1.047$
U $C(n, k) + C(n, k + 1) = C(n + 1, k + 1)$
""")
def test_no_false_alarm(audit, expected, text):
    assert statuses(audit, text) == expected


@cases(r"""
DDV $h = \sum_i w_i x_i + b$ and $\ell = (h - y)^2$, so $\partial_{w_i} \ell = 2(h - y)x_i$.
DDV $a = \tanh h$, $h = wx$. $\frac{da}{dw} = \frac{da}{dh} \frac{dh}{dw}$
DDDV $a_j = \tanh h_j$, $h_j = w_j x$, $z = \sum_j a_j$. $\partial z/\partial h_j = 1 - a_j^2$
VD We get $\frac{d}{dx} \tanh x = 1 - t^2$, where $t = \tanh x$.
DV Let $f(x) = x^2 - x$. Then $f'(2x) = 4x - 1$.
DV Let $f(x, y) = x^2 y$. Then $\nabla f = (2xy, x^2)$.
DV Let $\mathbf{z} = \mathbf{W}\mathbf{x}$. Then $\frac{\partial z_i}{\partial W_{ij}} = x_j$.
DDV $u = g(x) = 3x^2$, and $\frac{du}{dx} = 6x$.
DV Let $s(x) = 1/(1 + e^{-x})$. Also $s(x) = e^x/(1 + e^x)$.
CV For $x \ge 0$ we have $|x| = x$.
CV Assume $x < 0$. / It follows that $|x| = -x$.
CVCV If $x > 0$ then $|x| = x$, and if $x < 0$ then $|x| = -x$.
CV With $s = \pm 1$, $(sx)^2 = x^2$.
CV Suppose $p + q = 1$. Then $p^2 + pq = p$.
CV For $N = 2$, $N(N + 1) = 6$.
V Cover's count has $C(P, 2) = 2P$.
""")
def test_definitions_and_conditions_carry(audit, expected, text):
    assert statuses(audit, text) == expected


def test_an_examples_values_do_not_verify_a_general_formula(audit):
    assert statuses(audit, r"Take $x = 1$. / In general $\frac{d}{dx} x^3 = 3x^4$.") == "CR"
    assert statuses(audit, "Take $x = 1$. / # Later / We need $x + 1 = 2$.") == "CC"


def test_conditions_that_contradict_one_another_verify_nothing(audit):
    assert "V" not in statuses(audit, "For $x > 1$ and $x < 0$ we have $2(x + 1) = 2x + 3$.")


def test_a_finding_shows_its_reading_and_conditions(audit):
    _, found = audit(r"Let $h = \sum_{i=1}^n w_i x_i$. So $\frac{\partial h}{\partial w_j} = x_j$.")
    assert found.read_as == "diff(h, w[j]) == x[j]"
    assert (found.let, found.given) == (
        ["h = Sum(w[i]*x[i], (i, 1, n))"],
        ["n >= 1", "1 <= j <= n"],
    )
    (found,) = audit(r"$e^{\log x} = x$")
    assert (found.status, found.level, found.given) == ("verified", "proved", ["x > 0"])


@cases(r"""
U $\frac{d\ell}{dz} = 2z$
V <!-- exactperc: let $\ell = z^2$ --> $\frac{d\ell}{dz} = 2z$
V <!-- exactperc: given $x \ge 0$ --> / # Later / $\sqrt{x^2} = x$
V <!-- exactperc: integer $m$ --> For all $m$, $m^2 \ge m$.
R <!-- exactperc: real $n$ --> For all $n$, $n^2 \ge n$.
CR <!-- exactperc: skip --> / $1 + 1 = 3$ and $1 + 1 = 4$
CR $1 + 1 = 3$ <!-- exactperc: skip --> / $1 + 1 = 4$
""")
def test_comments_supply_what_the_prose_says(audit, expected, text):
    assert statuses(audit, text) == expected


def test_a_derivative_is_checked_case_by_case(audit):
    text = r"$\frac{d}{dx} |x| = \begin{cases} 1 & \text{if } x > 0 \\ %s & x < 0 \end{cases}$"
    assert statuses(audit, text % "-1") == "VCVC"
    assert statuses(audit, text % "-2") == "VCRC"


@cases(r"""
DCR $s(x) = 1/(1 + e^{-x})$ / # Example / Let $a = 2$. / Then $s(a) \approx 0.8818$.
CCC Solving, $A = 1$ and $B = 2$. / This implies $19 = A + B$.
DU Let $f(x) = x^2$. / Example 2. A curve has $f(0) = 1$.
VC Here $\delta_{ij} = 1$ if $i = j$.
CCCVV Let $x = (1, 1)$, $u = (2, 0)$, $v = (1, 1)$. / Then $u \cdot x = v \cdot x = 2$.
DDV $p = \mathrm{softmax}(z)$, $L = -\sum_k y_k \log p_k$. $\log p_j = z_j - \log \sum_k e^{z_k}$
""")
def test_how_far_definitions_and_values_reach(audit, expected, text):
    assert statuses(audit, text) == expected


def test_a_one_hot_label_adds_up_to_one(audit):
    loss = r"$L = -\sum_k y_k \log(e^{z_k}/\sum_j e^{z_j})$"
    slope = r"$\partial L/\partial z_i = e^{z_i}/\sum_j e^{z_j} - y_i$"
    assert statuses(audit, f"The label $y$ is one-hot. {loss}. / # Slope / {slope}") == "DV"
    assert statuses(audit, f"These are probabilities. {loss}. {slope}") == "D?"
    assert statuses(audit, f"{loss}. {slope}") == "DR"


@cases(r"""
U $\frac{a/s_1}{b/s_2} \overset{(3)}{=} \frac{a}{b}$
V $\sum_{i=1}^{n-m} 2 = 2(n - m)$
DVDV $f(x) = x^2 \rightarrow \frac{df}{dx} = 2x \\ f(x) = 3x \rightarrow \frac{df}{dx} = 3$
""")
def test_what_stands_between_the_lines(audit, expected, text):
    assert statuses(audit, text) == expected


def test_a_prediction_is_no_constant(audit):
    text = r"$y = mx$, $C = (\hat y - y)^2$. $\partial C/\partial m = 2x(\hat y - y)$"
    assert statuses(audit, text) == "DDU"
