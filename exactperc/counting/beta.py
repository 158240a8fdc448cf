"""A ball around Pr[B <= k], at a cost that does not grow with n.

Throughout, B ~ Binomial(n, p) with p = a / (a + b) and q = 1 - p, and 0 <= k <= np - 1/2. Arb
accounts for every rounding, and docs/counts-and-tails.md derives the two truncation bounds. The
switches and the guard bits affect only how quickly a ball comes and how narrow it is.
"""

from flint import acb, arb, fmpz

from exactperc.exact.precision import working_precision


def lower_tail(n: int, k: int, a: int, b: int, bits: int) -> arb:
    """Pr[B <= k], to about `bits` bits."""
    if not is_central(n, k, a, b, bits):
        with working_precision(bits + guard_bits(n)):
            if is_short(n, k, a, b, bits):
                return weight(n, k, a, b) * _whole_sum(n, k, a, b)
            return weight(n, k, a, b) * _continued_fraction(n, k, a, b, bits)
    # The fraction is slow near the mean. So raise p by h / (a + b), which puts k sqrt(bits / 6)
    # standard deviations below the mean, and add back what that step takes from the tail.
    finer = n.bit_length() // 2 + 3
    a, b = a << finer, b << finer
    h = int((fmpz(a) * b * n * bits // 6).isqrt() - (n * a - k * (a + b))) // n
    with working_precision(bits + bits // 6 + guard_bits(n)):
        height = (arb(a + h) / a) ** (k + 1) * (arb(b - h) / b) ** (n - k)
        # Even at the switch, what lies beyond the step is about 2^(-bits / 15) of the whole tail.
        beyond = height * _continued_fraction(n, k, a + h, b - h, bits - bits // 15)
        return weight(n, k, a, b) * (_taylor_step(n, k, a, b, h, bits) + beyond)


def is_central(n: int, k: int, a: int, b: int, bits: int) -> bool:
    """Whether the variance is large, and k within sqrt(bits / 14) deviations of the mean."""
    gap, variance = (n * a - k * (a + b)) / (a + b), n * (a / (a + b)) * (b / (a + b))
    return variance > 24 * bits and 14 * gap**2 < bits * variance


def is_short(n: int, k: int, a: int, b: int, bits: int) -> bool:
    """Whether Arb adds all k + 1 terms sooner than the fraction converges, as near a small mean."""
    return k <= bits and 3 * k * (a + b) >= n * a


def guard_bits(n: int) -> int:
    """An n-th power loses log2(n) bits, and a long recurrence a few more."""
    return n.bit_length() + 28


def weight(n: int, k: int, a: int, b: int) -> arb:
    """W = (n - k) p Pr[B = k], the factor common to every formula here."""
    ways = arb.bin_uiui(n, min(k, n - k)) * (n - k)
    return ways * arb(a) ** (k + 1) * arb(b) ** (n - k) / arb(a + b) ** (n + 1)


def _whole_sum(n: int, k: int, a: int, b: int) -> arb:
    """Pr[B <= k] / W, as a hypergeometric series that ends. Each term is positive."""
    series: acb = acb(arb(-b) / a).hypgeom([-k, 1], [n - k + 1], n=k + 1)
    return series.real * (a + b) / (a * (n - k))


def _continued_fraction(n: int, k: int, a: int, b: int, bits: int) -> arb:
    """Pr[B <= k] / W. No term is negative, so it lies between any two successive convergents."""
    d = a + b
    addend, step, factor = arb(n * a - k * d), arb(d + b), arb(b) * d
    above, above_before, below, below_before = arb(d), arb(0), addend, arb(1)
    done = 0
    while done < k:
        stop = min(done + done // 6 + 6, k)
        for j in range(done + 1, stop + 1):
            addend += step
            partial = factor * (j * (k - j + 1))
            above, above_before = addend * above + partial * above_before, above
            below, below_before = addend * below + partial * below_before, below
        done = stop
        bracket = (above / below).union(above_before / below_before)
        if bracket.rel_accuracy_bits() >= bits:
            return bracket
    return above / below


def _taylor_step(n: int, k: int, a: int, b: int, h: int, bits: int) -> arb:
    """What Pr[B <= k] loses as p rises by h / (a + b), over W: an integral, term by term."""
    slope, product, h_ball = (n - 1) * a - k * (a + b), arb(a) * b, arb(h)
    linear, skew, square = -h_ball * slope, h_ball * (a - b), h_ball * h_ball
    negligible = arb((1, -bits - 6))
    # Each term is t_j / (j + 1), where f(s) = sum of t_j (s / h)^j.
    term, before, total = arb(1), arb(0), arb(1)
    done = 0
    while True:
        stop = min(done + done // 12 + 12, n)
        for j in range(done, stop):
            term, before = (linear * term - square * (n - j) * before) / (product * (j + 1)), term
            linear += skew
            total += term / (j + 2)
        done = stop
        # If later terms at least halve in every two steps, this bounds their sum.
        rest = 2 * abs(term).max(abs(before)) / done
        ratio = ((h_ball * abs(slope) + square * n) / done + abs(skew)) / product
        if done == n or (2 * ratio < 1 and abs(rest.mid()) < negligible):
            return (total + arb(0, rest)) * h_ball * (a + b) / product
