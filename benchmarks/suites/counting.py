"""Binomial tails beside Arb, exact counts beside a loop on GMP integers, tables and start-up."""

import math
from fractions import Fraction
from functools import partial
from time import perf_counter

from flint import arb

from benchmarks.harness import OwnClock, command, python
from exactperc import binomial_tail, capacity_window, cover_count
from exactperc.counting.tables import binomial_tail_table, cover_count_table
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import to_decimal

TAILS = ("tails against Arb", 10)


def run(bench):
    tails(bench)
    counts(bench)
    tables(bench)
    bench.compare(
        "exactperc count 4 2",
        command("count", 4, 2),
        {"import sympy": python("-c", "import sympy")},
        target=("start-up", 2),
    )
    bench.compare(
        "exactperc tail 1e18 5e17 --digits 1000", command("tail", "1e18", "5e17", "--digits", 1000)
    )
    bench.compare("exactperc window 1e18", command("window", "1e18"))
    for P in (10**6, 10**7):
        bench.compare(f"exactperc count {P} {P // 3}", command("count", P, P // 3))
        if bench.long or P < 10**7:
            line = ("probability", P, P // 3, "--exact")
            bench.compare(f"exactperc probability {P} {P // 3} --exact", command(*line))


def tails(bench):
    sizes = [(4, "1/2"), (8, "3/10"), (12, "1/2")]
    if bench.long:
        sizes = [(e, p) for e in (4, 6, 8, 10, 12) for p in ("1/2", "3/10", "1/100")]
    for exponent, p in sizes:
        n, chance = 10**exponent, Fraction(p)
        mean, deviation = n * chance, math.sqrt(n * chance * (1 - chance))
        places = {
            "centre": mean - 0.1 * deviation,
            "shoulder": mean - 3 * deviation,
            "far": mean * 2 / 3,
        }
        for place, k in places.items():
            for digits in (20, 50, 200):
                bench.compare(
                    f"tail, n = 1e{exponent}, p = {p}, {place}, {digits} digits",
                    partial(our_tail, n, int(k), p, digits),
                    {"Arb": ArbTail(n, int(k), chance, digits)},
                    target=TAILS,
                )
    for k in (0, 3, 30, 300):
        peer = {"Arb": ArbTail(10**6, k, Fraction(1, 2), 20)}
        bench.compare(f"tail, n = 1e6, k = {k}", partial(our_tail, 10**6, k, "1/2", 20), peer)
    for digits in (20, 1000, 10_000):
        job = partial(our_tail, 10**18, 3 * 10**17, "3/10", digits)
        bench.compare(f"tail, n = 1e18, p = 3/10, centre, {digits} digits", job)


def our_tail(n, k, p, digits):
    return str(binomial_tail(n, k, p, digits=digits))


class ArbTail:
    """Times `beta_lower` alone, at the least precision, in steps of 3%, that decides the digits."""

    def __init__(self, n, k, p, digits):
        self.n, self.k, self.p, self.digits = n, k, p, digits
        self.bits = math.ceil(digits * math.log2(10))

    def __call__(self):
        while True:
            with working_precision(self.bits):
                q = arb(self.p.denominator - self.p.numerator) / self.p.denominator
                start = perf_counter()
                ball = q.beta_lower(self.n - self.k, self.k + 1, regularized=True)
                seconds = perf_counter() - start
            if text := to_decimal(ball, self.digits):
                if text != our_tail(self.n, self.k, self.p, self.digits):
                    raise ArithmeticError("the digits differ")
                return OwnClock(seconds)
            self.bits += max(4, self.bits // 32)


def counts(bench):
    for P in (100, 150, 300, 1000, 3000, 10**4, 10**5, 10**6):
        # The smallest counts are too quick to time one at a time.
        calls = max(1, 10_000 // P)
        bench.compare(
            f"count, P = {P}, N = P/3" + (f", {calls} calls" if calls > 1 else ""),
            partial(repeated, cover_count, P, calls),
            {"GMP loop": partial(gmp_loops, P, calls)},
            target=("count at P = 10^6", 10) if P == 10**6 else ("smaller counts", 1),
        )
    bench.compare("count, P = 10^7, N = P/3", partial(cover_count, 10**7, 10**7 // 3))


def repeated(count, P, calls):
    for _ in range(calls):
        count(P, P // 3)


def gmp_loops(P, calls):
    from gmpy2 import mpz

    repeated(partial(running_term, mpz(1)), P, calls)


def running_term(one, P, N):
    term = total = one
    for i in range(1, N):
        term = term * (P - i) // i
        total += term
    return 2 * total


def tables(bench):
    n = 10**9
    for rows in (10**3, 10**4):
        ks = range(n // 2 - rows // 2, n // 2 + rows // 2)
        bench.compare(
            f"table of {rows} tails, n = 1e9",
            lambda ks=ks: [str(value) for value in binomial_tail_table(n, ks).values()],
            {"one at a time": lambda ks=ks: [our_tail(n, k, "1/2", 20) for k in ks]},
        )
        Ps = range(rows, 2 * rows)
        bench.compare(
            f"table of {rows} counts",
            partial(cover_count_table, Ps, rows // 2),
            {"one at a time": lambda Ps=Ps: [cover_count(P, len(Ps) // 2) for P in Ps]},
        )
    for rows in (10**4, 10**5):
        bench.compare(f"exactperc tail 1e6 0..{rows}", command("tail", "1e6", f"0..{rows}"))
    for exponent in (2, 3, 18):
        bench.compare(f"window, N = 1e{exponent}", partial(capacity_window, 10**exponent))
