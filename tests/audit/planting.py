"""Notes with marked places for single errors, and a twin of each formula in plain Python.

A mark is «kind text». It stands in the LaTeX and in the twin, in the same order, so one error can
be planted in both. The twin says whether that made the formula false, with no code of ours.
"""

import json
import math
import random
import re
from typing import NamedTuple

MARK = re.compile(r"«(\w) (.*?)»")
CHANGES = {
    "s": lambda sign: ["-" if sign in ("+", "") else "+"],
    "d": lambda digit: [str((int(digit) + step) % 10) for step in (1, 2, 9)],
    "e": lambda power: [str(int(power) + 1), str(int(power) - 1)],
    "i": lambda index: ["j" if index == "i" else "i"],
    "b": lambda bound: [f"{bound}+1", f"{bound}-1"],
}
KINDS = {"s": "sign", "d": "digit", "e": "exponent", "i": "index", "b": "bound"}

# Prose, a formula, and its twin. A heading starts with #, and a definition has no twin.
NETWORKS = [
    ("# A logistic unit", None, None),
    ("The field is", r"z = \sum_{i=1}^{n} w_i x_i + b", None),
    ("It is squashed by", r"\sigma(t) = \frac{1}{1 + e^{-t}}", None),
    (
        "The slope is",
        r"\sigma'(t) = \sigma(t)(«d 1» «s -» \sigma(t))",
        "D(sig, t), sig(t)*(«d 1» «s -» sig(t))",
    ),
    ("By symmetry,", r"\sigma(«s -»t) = «d 1» «s -» \sigma(t)", "sig(«s -»t), «d 1» «s -» sig(t)"),
    (
        "It is a shifted tangent:",
        r"\tanh t = «d 2»\sigma(«d 2»t) «s -» «d 1»",
        "tanh(t), «d 2»*sig(«d 2»*t) «s -» «d 1»",
    ),
    ("The output is", r"p = \sigma(z)", None),
    ("Its loss is", r"L = -y \log p - (1 - y)\log(1 - p)", None),
    (
        "The chain rule gives",
        r"\frac{\partial L}{\partial w_{«i i»}} = (p «s -» y) x_{«i i»}",
        "G(L, w, «i i»), (p(w) «s -» y)*x[«i i»]",
    ),
    ("Also,", r"\frac{\partial z}{\partial w_i} = «s »x_{«i i»}", "G(z, w, i), «s »x[«i i»]"),
    (
        "The curvature is",
        r"\frac{\partial^2 L}{\partial w_i^2} = p(«d 1» «s -» p) x_{«i i»}^{«e 2»}",
        "G(lambda v: (p(v) - y)*x[i], w, i), p(w)*(«d 1» «s -» p(w))*x[«i i»]**«e 2»",
    ),
    ("# Softmax", None, None),
    ("The shares are", r"s_i = \frac{\exp(x_i)}{\sum_{k=1}^{n} \exp(x_k)}", None),
    ("They add up:", r"\sum_{k=1}^{«b n»} s_k = «d 1»", "S(lambda k: s(x, k), 1, «b n»), «d 1»"),
    (
        "The Jacobian is",
        r"\frac{\partial s_i}{\partial x_j} = s_{«i i»}(\delta_{ij} «s -» s_{«i j»})",
        "G(lambda v: s(v, i), x, j), s(x, «i i»)*((i == j) «s -» s(x, «i j»))",
    ),
    ("# Numbers", None, None),
    (
        "One value is",
        r"1/(1 «s +» e^{-«d 2»}) \approx 0.«d 8»«d 8»08",
        "round(1/(1 «s +» exp(-«d 2»)), 4), 0.«d 8»«d 8»08",
    ),
    (
        "A score is",
        r"0.«d 5» \cdot «d 4» «s -» 0.25 \cdot 2 = 1.«d 5»",
        "0.«d 5»*«d 4» «s -» 0.25*2, 1.«d 5»",
    ),
]
ALGEBRA = [
    ("# Sums", None, None),
    (
        "Gauss found that",
        r"\sum_{k=1}^{«b n»} k = \frac{n(n «s +» «d 1»)}{«d 2»}",
        "S(lambda k: k, 1, «b n»), n*(n «s +» «d 1»)/«d 2»",
    ),
    (
        "For squares,",
        r"\sum_{k=«d 1»}^{n} k^{«e 2»} = \frac{n(n+1)(«d 2»n «s +» 1)}{«d 6»}",
        "S(lambda k: k**«e 2», «d 1», n), n*(n+1)*(«d 2»*n «s +» 1)/«d 6»",
    ),
    (
        "A row of Pascal's triangle has",
        r"\sum_{k=«d 0»}^{«b n»} \binom{n}{k} = «d 2»^{«b n»}",
        "S(lambda k: comb(n, k), «d 0», «b n»), «d 2»**(«b n»)",
    ),
    (
        "A geometric sum is",
        r"\sum_{k=0}^{«b n»} t^k = \frac{1 «s -» t^{n «s +» 1}}{«d 1» - t}",
        "S(lambda k: t**k, 0, «b n»), (1 «s -» t**(n «s +» 1))/(«d 1» - t)",
    ),
    ("# Brackets", None, None),
    (
        "Multiplying out,",
        r"(t «s -» y)^{«e 2»} = t^2 «s -» «d 2»ty «s +» y^{«e 2»}",
        "(t «s -» y)**«e 2», t**2 «s -» «d 2»*t*y «s +» y**«e 2»",
    ),
    (
        "Two cubes give",
        r"t^{«e 3»} - y^3 = (t «s -» y)(t^2 «s +» ty + y^{«e 2»})",
        "t**«e 3» - y**3, (t «s -» y)*(t**2 «s +» t*y + y**«e 2»)",
    ),
    (
        "The hyperbola is",
        r"\cosh^{«e 2»} t «s -» \sinh^2 t = «d 1»",
        "cosh(t)**«e 2» «s -» sinh(t)**2, «d 1»",
    ),
    ("# Slopes", None, None),
    ("Take", r"f(t) = t^3 - 4t", None),
    ("Its slope is", r"f'(t) = «d 3»t^{«e 2»} «s -» «d 4»", "D(f, t), «d 3»*t**«e 2» «s -» «d 4»"),
    ("In particular", r"f(«d 3») = 1«d 5»", "f(«d 3»), 1«d 5»"),
    (
        "A bell has",
        r"\frac{d}{dt} e^{-t^{«e 2»}} = «s -»«d 2»t e^{«s -»t^2}",
        "D(lambda u: exp(-u**«e 2»), t), «s -»«d 2»*t*exp(«s -»t**2)",
    ),
    (
        "The tangent has",
        r"\frac{d}{dt} \tanh t = «d 1» «s -» \tanh^{«e 2»} t",
        "D(tanh, t), «d 1» «s -» tanh(t)**«e 2»",
    ),
]
COUNTING = [
    ("# Cover's count of dichotomies", None, None),
    (
        "One more pattern gives",
        r"C(P «s +» «d 1», N) = C(P, N) «s +» C(P, N «s -» 1)",
        "C(P «s +» «d 1», n), C(P, n) «s +» C(P, n «s -» 1)",
    ),
    (
        "In closed form,",
        r"C(P, N) = «d 2» \sum_{k=«d 0»}^{N «s -» «d 1»} \binom{P «s -» 1}{k}",
        "C(P, n), «d 2»*S(lambda k: comb(P «s -» 1, k), «d 0», n «s -» «d 1»)",
    ),
    ("In the plane,", r"C(P, «d 2») = «d 2»P", "C(P, «d 2»), «d 2»*P"),
    (
        "Half are separable:",
        r"C(«d 2»N, N)/2^{«d 2»N} = 1/«d 2»",
        "C(«d 2»*n, n)/2**(«d 2»*n), 1/«d 2»",
    ),
]
DOCUMENTS = {"networks.md": NETWORKS, "algebra.tex": ALGEBRA, "counting.ipynb": COUNTING}


class Planted(NamedTuple):
    name: str
    entry: int
    kind: str
    latex: str


def unmarked(text, place=None, new=None):
    marks = iter(range(100))
    return MARK.sub(lambda mark: new if next(marks) == place else mark[2], text)


def written(name, planted=None):
    """The file's text, with one entry on every other line. Only what the error needs is kept."""
    lines = []
    for number, (prose, latex, twin) in enumerate(DOCUMENTS[name]):
        if not latex:
            lines.append(rf"\section{{{prose[2:]}}}" if name.endswith(".tex") else prose)
        elif planted and twin and number != planted.entry:
            lines.append("")
        else:
            formula = planted.latex if planted and twin else unmarked(latex)
            lines.append(f"{prose} $${formula}.$$")
    text = "\n\n".join(lines) + "\n"
    if name.endswith(".ipynb"):
        return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": text}]})
    return text


def line_of(entry):
    return 2 * entry + 1


def errors():
    """Every single error that makes its formula false."""
    for name, entries in DOCUMENTS.items():
        for number, (_, latex, twin) in enumerate(entries):
            for place, (kind, old) in enumerate(MARK.findall(latex) if twin else []):
                assert MARK.findall(twin) and is_true(unmarked(twin))
                for new in CHANGES[kind](old):
                    twin_place = _same_mark(latex, twin, place)
                    if is_true(unmarked(twin, twin_place, new)) is False:
                        yield Planted(name, number, KINDS[kind], unmarked(latex, place, new))


def _same_mark(latex, twin, place):
    """The nth mark with some text in the LaTeX is the nth with that text in the twin."""
    marks = MARK.findall(latex)
    alike = [p for p, mark in enumerate(MARK.findall(twin)) if mark == marks[place]]
    return alike[marks[:place].count(marks[place])]


def is_true(twin):
    """On seeded numbers. None if it is undefined there."""
    draw = random.Random(0)
    for _ in range(30):
        n = draw.randint(1, 5)
        x, w = ([draw.uniform(-1, 1) for _ in range(n + 2)] for _ in range(2))
        names = {"t": draw.uniform(0.1, 0.9), "y": draw.random(), "P": draw.randint(1, 9), "n": n}
        names |= {"x": x, "w": w, "i": draw.randint(1, n), "j": draw.randint(1, n), **vars(math)}
        exec(_HELPERS, names)
        try:
            left, right = eval(twin, names)
        except (ZeroDivisionError, ValueError):
            return None
        if abs(left - right) > 1e-6 * max(1, abs(left)):
            return False
    return True


_HELPERS = """
S = lambda term, low, high: sum(map(term, range(low, high + 1)))
D = lambda f, t: (f(t + 1e-5) - f(t - 1e-5)) / 2e-5
G = lambda f, v, k: D(lambda u: f([*v[:k], u, *v[k + 1 :]]), v[k])
sig = lambda t: 1 / (1 + exp(-t))
z = lambda v: S(lambda k: v[k] * x[k], 1, n) + 0.3
p = lambda v: sig(z(v))
L = lambda v: -y * log(p(v)) - (1 - y) * log(1 - p(v))
s = lambda v, i: exp(v[i]) / S(lambda k: exp(v[k]), 1, n)
f = lambda t: t**3 - 4 * t
C = lambda P, N: 2 * S(lambda k: comb(P - 1, k), 0, N - 1) if P else 1
"""
