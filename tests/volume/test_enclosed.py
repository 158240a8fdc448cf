import pickle
from fractions import Fraction
from itertools import combinations, pairwise, product

import mpmath
import numpy as np
import pytest
import z3
from hypothesis import assume, given
from hypothesis import strategies as st

import exactperc as ep
from exactperc.geometry.volume.angles import Angle, Turns

mp = mpmath.MPContext()
mp.dps = 60
kappas = st.sampled_from([0, 0, Fraction(1, 2), 1, Fraction(7, 5), 2])


def tables(columns, *, most=5, size=3):
    row = st.lists(st.integers(-size, size), min_size=columns, max_size=columns)
    return st.lists(row, min_size=1, max_size=most)


def volume_of(rows, **options):
    return ep.volume(rows, [1] * len(rows), **options)


def agrees(result, expected):
    return abs(mp.mpf(str(result.value.with_digits(45))) - expected) < 1e-40


def circle_fraction(rows, kappa):
    """Cut the circle wherever a field equals kappa, and try the middle of each piece."""
    kappa = mp.mpf(kappa.numerator) / kappa.denominator
    cuts = [
        (mp.atan2(y, x) + way * mp.acos(kappa / mp.hypot(x, y))) % (2 * mp.pi)
        for x, y in rows
        if (x or y) and mp.hypot(x, y) >= kappa
        for way in (-1, 1)
    ]
    pieces = [(b - a, (a + b) / 2) for a, b in pairwise([0, *sorted(cuts), 2 * mp.pi])]
    fits = lambda t: all(x * mp.cos(t) + y * mp.sin(t) >= kappa for x, y in rows)  # noqa: E731
    return sum(length for length, middle in pieces if fits(middle)) / (2 * mp.pi)


def sphere_fraction(rows):
    """Find the solutions' corners by trying all pairs, and add up a fan of triangles."""
    rows = np.array(rows)
    edges = [way * np.cross(a, b) for a, b in combinations(rows, 2) for way in (1, -1)]
    corners = {tuple(e // np.gcd.reduce(e)) for e in edges if e.any() and (rows @ e >= 0).all()}
    units = [mp.matrix(list(map(int, corner))) for corner in corners]
    units = [corner / mp.norm(corner) for corner in units]
    if len(units) < 3:
        return 0
    centre = sum(units, mp.zeros(3, 1))
    centre /= mp.norm(centre)
    area = 0
    for (p, a), (q, b) in combinations(zip(corners, units, strict=True), 2):
        if (rows.any(axis=1) & (rows @ p == 0) & (rows @ q == 0)).any():
            triple = abs(mp.fdot(centre, np.cross(np.array(list(a)), np.array(list(b)))))
            area += 2 * mp.atan2(triple, 1 + mp.fdot(a, b) + mp.fdot(a + b, centre))
    return area / (4 * mp.pi)


@given(tables(2, size=5), kappas)
def test_circle_against_mpmath(rows, kappa):
    assert agrees(volume_of(rows, kappa=kappa), circle_fraction(rows, kappa))


@given(tables(3, most=7))
def test_sphere_against_mpmath(rows):
    assume(np.linalg.matrix_rank(rows) == 3)
    assert agrees(volume_of(rows), sphere_fraction(rows))


@given(tables(2))
def test_coplanar_patterns_have_the_volume_of_their_plane(rows):
    tilted = [[2 * x + y, 2 * x - 2 * y, x + 2 * y] for x, y in rows]  # Three times a rotation.
    assert agrees(volume_of(tilted), circle_fraction(rows, 0))


@given(st.one_of(*(tables(N, most=4, size=2) for N in (1, 2, 3))))
def test_all_labellings_share_the_sphere(rows):
    assume(np.any(rows, axis=1).all())
    volumes = [ep.volume(rows, y, digits=45) for y in product((1, -1), repeat=len(rows))]
    assert abs(sum(mp.mpf(str(each.value)) for each in volumes) - 1) < 1e-40
    assert all(each.level == "enclosed" for each in volumes)


@given(st.one_of(*(tables(N, most=4, size=2) for N in (1, 2, 3, 4))), kappas)
def test_existence_against_z3(rows, kappa):
    u, solver = z3.RealVector("u", len(rows[0])), z3.Solver()
    fields = [z3.Sum([x * weight for x, weight in zip(row, u, strict=True)]) for row in rows]
    if kappa:
        solver.add(z3.Sum([weight * weight for weight in u]) <= 1)
    solver.add([field >= z3.RealVal(str(kappa)) if kappa else field > 0 for field in fields])
    assert volume_of(rows, kappa=kappa, samples=10).feasible == (solver.check() == z3.sat)


@pytest.mark.parametrize(
    ("rows", "kappa", "exact", "feasible"),
    [
        ([[3]], 3, "1/2", True),
        ([[3]], 4, "0", False),
        ([[3], [-1]], 0, "0", False),
        ([[3], [0]], 0, "1/2", False),
        ([[1, 2]], 0, "1/2", True),
        ([[1, 2], [1, 2], [2, 4]], 0, "1/2", True),
        ([[1, 2], [-1, -2]], 0, "0", False),
        ([[3, 4], [-4, 3]], 0, "1/4", True),
        ([[1, 0], [-1, 1]], 0, "1/8", True),
        ([[2, 0]], 1, "1/3", True),
        ([[1, 1], [1, 1]], 1, "1/4", True),
        ([[2, 0], [0, 2]], 1, "1/12", True),
        ([[3, 4]], 5, "0", True),
        ([[1, 2], [1, -3]], 1, "0", True),
        ([[1, 2], [1, -3]], "1.00000000000000000000000000001", "0", False),
        ([[0, 0]], 0, "1", False),
        ([[0, 0], [1, 0]], 0, "1/2", False),
        ([[0, 0], [1, 0]], "1/10", "0", False),
        ([[1, 2, 3]], 0, "1/2", True),
        ([[1, 2, 2], [2, 1, -2], [2, -2, 1]], 0, "1/8", True),
        ([[1, -1, 0], [0, 1, -1], [0, 0, 1]], 0, "1/48", True),
        ([[1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1]], 0, "1/6", True),
        ([[1, 0, 0], [-1, 1, 0], [-1, -1, 0], [0, 0, 1]], 0, "0", False),
        ([["1e400", 0, 0], [0, "1e-400", 0], [0, 0, 1]], 0, "1/8", True),
    ],
)
def test_exact_values(rows, kappa, exact, feasible):
    result = volume_of(rows, kappa=kappa)
    assert (result.exact, result.feasible, result.level) == (Fraction(exact), feasible, "enclosed")


def test_a_tie_rounds_to_even_and_a_near_tie_does_not():
    assert str(volume_of(np.eye(3), digits=2).value) == "0.12"
    near = volume_of([[1, "1e-300", 0], [0, 1, 0], [0, 0, 1]], digits=2)
    assert (near.exact, str(near.value)) == (None, "0.13")


def test_irrational_angles_can_sum_to_a_fraction():
    assert Turns([Angle(2, 1, 1), Angle(3, 1, 1)]).fraction() == Fraction(1, 8)
    assert Turns([Angle(1, 1, 2), Angle(1, 1, 2), Angle(1, 1, 8)]).fraction() == Fraction(1, 2)
    assert Turns([Angle(1, 1, 2), Angle(1, 1, 3)]).fraction() is None


def test_a_vanishing_volume_keeps_its_digits():
    result = volume_of([[1, 0], [-1, "1e-500"]], digits=10)
    assert (str(result.value), result.feasible) == ("1.591549431e-501", True)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


@pytest.mark.parametrize("scale", [1, "1e-400", "1e30"])
def test_long_tables_lose_no_binding_row(scale):
    random = np.random.default_rng(1)
    for kappa in (0, 3):
        rows = (random.integers(-9, 10, (150, 2)) + np.array([20, 5])).tolist()
        scaled = np.array(rows, object) * Fraction(scale)
        result = volume_of(scaled, kappa=kappa * Fraction(scale))
        assert agrees(result, circle_fraction(rows, kappa))
    rows = random.integers(-9, 10, (60, 3)) + np.array([3, -20, 5])
    signs = random.choice([-1, 1], 60)
    result = ep.volume((rows * signs[:, None]).astype(object) * Fraction(scale), signs)
    assert agrees(result, sphere_fraction(rows))


def test_a_row_that_doubles_cannot_tell_from_redundant_still_binds():
    inner = [[1, 1, k] for k in range(1, 60)]
    result = volume_of([*np.eye(3, dtype=int).tolist(), *inner, [1, 1, "-1e-30"]])
    assert result.exact is None
    assert result.value < Fraction(1, 8)


@pytest.mark.parametrize("N", [2, 3])
def test_pruning_keeps_the_verdict_and_the_weights_solve_every_row(N):
    random, verdicts = np.random.default_rng(N), set()
    for _ in range(100):
        rows = random.integers(-4, 5, (30, N)) + random.integers(-5, 6, N)
        result = volume_of(rows)
        assert result.feasible == ep.separate(rows, [1] * 30, bias=False).separable
        assert not result.feasible or (rows @ result.weights > 0).all()
        verdicts.add(result.feasible)
    assert verdicts == {True, False}
