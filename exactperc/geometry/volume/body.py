"""A convex body whose volume gives Gardner's, in coordinates that make it roughly round.

The body is the part of the unit ball in which row . x >= kappa * inner for every row. It holds each
point x with inner <= |x| <= 1 whose direction is a solution. Those points fill the share
V (1 - inner^N) of the ball, and `inner` is chosen so that they are a good part of the body.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, fmpz_mat
from numpy.typing import NDArray

from exactperc.exact.precision import working_precision
from exactperc.geometry.volume.cap import Cap
from exactperc.geometry.volume.patterns import Floats, Patterns, unit_vector

DIMENSION = 200
THINNEST = 1e-300
# Doubles describe a body to about 1e-9 while its coordinates are stretched by less than this.
_STRETCH = 1e7
_NEWTON_STEPS = 200
_STEP_SHARES = 0.9 * 0.6 ** np.arange(24)
_FIELDS_AT_ONCE = 2**21


@dataclass(frozen=True, eq=False)
class Body:
    """The points y with `walls` y <= 1 and, for the unit ball, |`bend` y|^2 + `slope` . y <= 1.

    V is exp(`log_scale`) times the volume of the points that `solves` accepts. For that test, `gap`
    is 1 - inner^2, `depth` is (1 - |x|^2) / gap at y = 0, and `lifts` are kappa * gap in the units
    of each wall.
    """

    walls: Floats
    bend: Floats
    slope: Floats
    lifts: Floats
    depth: float
    gap: float
    log_scale: float

    def moved(self, origin: Floats, axes: Floats) -> "Body":
        """The same body in the coordinates z, where y = origin + axes z."""
        rooms, room = 1 - self.walls @ origin, float(self.ball_room(origin))
        return replace(
            self,
            walls=self.walls @ axes / rooms[:, None],
            bend=self.bend @ axes / math.sqrt(room),
            slope=(self.slope + 2 * (self.bend @ origin) @ self.bend) @ axes / room,
            lifts=self.lifts / rooms,
            depth=self.depth * room,
            log_scale=self.log_scale + float(np.linalg.slogdet(axes)[1]),
        )

    def aligned(self) -> "Body":
        """Turned so that the ball, an ellipsoid here, has its axes along the coordinates."""
        return self.moved(0 * self.slope, np.linalg.eigh(self.bend.T @ self.bend)[1])

    def ball_room(self, points: Floats) -> Floats:
        return np.asarray(1 - ((points @ self.bend.T) ** 2).sum(axis=-1) - points @ self.slope)

    def solves(self, points: Floats) -> NDArray[np.bool_]:
        """Which points have |x| >= inner, and a direction that is a solution."""
        depths = self.depth * self.ball_room(points)
        lengths = np.sqrt((1 - self.gap * depths).clip(0))
        beyond_inner = (1 - depths) / (lengths + math.sqrt(1 - self.gap))  # (|x| - inner) / gap
        return (depths <= 1) & (self.worst_walls(points, beyond_inner) < 0)

    def worst_walls(self, points: Floats, lifted: Floats) -> NDArray[np.intp]:
        """The wall that each point is furthest beyond, or -1, with walls lifted by so much."""
        worst, step = np.empty(len(points), np.intp), _FIELDS_AT_ONCE // len(self.walls) + 1
        for start in range(0, len(points), step):
            some = slice(start, start + step)
            heights = points[some] @ self.walls.T + np.outer(lifted[some], self.lifts)
            worst[some] = np.where(heights.max(axis=1) > 1, heights.argmax(axis=1), -1)
        return worst


def dimension_of(patterns: Patterns, kappa: Fraction) -> int:
    """At zero margin only the rows' span matters. One more dimension keeps it from being a line."""
    P, N = patterns.points.shape
    return N if kappa else min(N, P + 1)


def centred_body(patterns: Patterns, kappa: Fraction, spare: float, cap: Cap) -> Body | None:
    """The body about its analytic centre, or None if it is too thin.

    `spare` is 1 - kappa / (the maximum margin), which the cap's centre must have if kappa > 0.
    """
    N, thinness = len(cap.centre), min(float(cap.sine), spare)
    # 1 - inner. At zero margin the body is a sector of the ball, and all of it counts.
    shell = spare / N if kappa else 1.0
    if thinness > 1 / _STRETCH:
        body: Body | None = _in_doubles(patterns, kappa, cap, spare, shell)
    elif thinness >= THINNEST and N <= DIMENSION:
        body = _in_high_precision(patterns, kappa, cap, spare, shell)
    else:
        body = None
    if body is None:
        return None
    log_shell = math.log(-math.expm1(N * math.log1p(-shell))) if kappa else 0
    return replace(body, log_scale=body.log_scale - log_shell - log_unit_ball(len(body.slope)))


def log_unit_ball(N: int) -> float:
    return N / 2 * math.log(math.pi) - math.lgamma(N / 2 + 1)


def _in_doubles(patterns: Patterns, kappa: Fraction, cap: Cap, spare: float, shell: float) -> Body:
    units, thresholds = patterns.on_unit_sphere(kappa)
    origin, gap = (1 - spare / 2) * unit_vector(cap.centre), shell * (2 - shell)
    if dimension_of(patterns, kappa) < len(origin):
        span = np.linalg.qr(np.vstack([units, origin]).T)[0]
        units, origin = units @ span, origin @ span
    rooms, room = units @ origin - thresholds * (1 - shell), spare * (1 - spare / 4)
    walls, bend = -units / rooms[:, None], np.eye(len(origin)) / math.sqrt(room)
    start = Body(walls, bend, 2 * origin / room, thresholds * gap / rooms, room / gap, gap, 0)
    return deque(_newton_steps(start), maxlen=1)[0][0]


def _in_high_precision(
    patterns: Patterns, kappa: Fraction, cap: Cap, spare: float, shell: float
) -> Body | None:
    """Doubles choose coordinates, and after each long stretch Arb rewrites the rows in them."""
    integers, margin = patterns.integers(kappa)
    N, gap, thinness = len(cap.centre), shell * (2 - shell), min(float(cap.sine), spare)
    with working_precision(128 - 2 * round(math.log2(thinness))):
        rows, origin = arb_mat(fmpz_mat(integers)), arb_mat([cap.centre]).transpose()
        origin *= (1 - arb(spare) / 2) / (origin.transpose() * origin)[0, 0].sqrt()
        axes, log_scale = arb_mat((thinness * np.eye(N)).tolist()), N * math.log(thinness)
        for _ in range(_NEWTON_STEPS):
            rooms = [field - margin * (1 - arb(shell)) for field in (rows * origin).entries()]
            room = 1 - (origin.transpose() * origin)[0, 0]
            fields = zip((rows * axes).tolist(), rooms, strict=True)
            start = Body(
                np.array([[-float(field / by) for field in row] for row, by in fields]),
                np.array((axes / room.sqrt()).tolist(), float),
                np.array((2 * origin.transpose() * axes / room).entries(), float),
                np.array([margin * arb(gap) / by for by in rooms], float),
                float(room / gap),
                gap,
                log_scale,
            )
            for body, shift, stretch in _newton_steps(start):  # noqa: B007
                if np.abs(stretch).max() > _STRETCH:
                    break
            else:
                return body
            origin = (origin + axes * arb_mat(shift[:, None].tolist())).mid()
            axes, log_scale = (axes * arb_mat(stretch.tolist())).mid(), body.log_scale
    return None


def _newton_steps(body: Body) -> Iterator[tuple[Body, Floats, Floats]]:
    """Raise the product of the rooms at the origin, and make the Hessian of its logarithm 1.

    Yields the body after each step, with its origin and axes in the first coordinates.
    """
    P, N = body.walls.shape
    weight = max(1, P / N)  # Of the ball, which many walls would otherwise outvote.
    shift, stretch = np.zeros(N), np.eye(N)
    for _ in range(_NEWTON_STEPS):
        walls, bend, slope = body.walls, body.bend, body.slope
        hessian = walls.T @ walls + weight * (2 * bend.T @ bend + np.outer(slope, slope))
        curvatures, axes = np.linalg.eigh(hessian)
        axes /= np.sqrt(curvatures.clip(min=curvatures[-1] / 1e4))  # The least may be noise.
        descent = -(walls.sum(axis=0) + weight * slope) @ axes
        is_centred = descent @ descent < 0.1
        step = 0 * descent if is_centred else _best_step(body, axes @ descent, weight)
        body = body.moved(step, axes)
        shift, stretch = shift + stretch @ step, stretch @ axes
        yield body, shift, stretch
        if is_centred and curvatures[-1] < 10 * curvatures[0]:
            return


def _best_step(body: Body, way: Floats, weight: float) -> Floats:
    """The best of a few steps, all well short of the boundary."""
    heights, a, b = body.walls @ way, ((body.bend @ way) ** 2).sum(), body.slope @ way
    longest = 1 / max(heights.max(), (b + math.sqrt(b * b + 4 * a)) / 2, 0.1)

    def gain(length: float) -> float:
        ball = weight * math.log1p(-length * (a * length + b))
        return float(np.log1p(-length * heights).sum() + ball)

    return np.asarray(max(longest * _STEP_SHARES, key=gain) * way)
