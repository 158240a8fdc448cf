"""Uniform points of a convex body, from straight flights that bounce off its walls.

A flight keeps volume and can be retraced, so with a random velocity it leaves the uniform
distribution as it is. Each wall's room and rate of approach are kept up to date, which makes a
bounce cost P + N steps instead of P N.
"""

import math

import numpy as np
from numpy.typing import NDArray

from exactperc.exact.compiled import compiled, compiled_in_place
from exactperc.geometry.volume.body import Body
from exactperc.geometry.volume.patterns import Floats

UNBOUNDED = 1e100
# At unit speed in each coordinate, this carries a point about across a body of unit variance.
FLIGHT_TIME = 2.0
_FLIGHTS_AT_ONCE = 64
_ARRIVED, _OUTER_BALL, _INNER_BALL = -1, -2, -3


class Billiards:
    """An aligned body with only the chosen walls."""

    def __init__(self, body: Body, chosen: NDArray[np.intp]) -> None:
        self.body, self.N = body, len(body.slope)
        walls = body.walls[chosen]
        self._shape = walls.T.copy(), (body.bend**2).sum(axis=0), body.slope
        self._walls, self._gram = walls, walls @ walls.T

    def walk(
        self, start: Floats, radius: float, flights: int, random: np.random.Generator
    ) -> tuple[Floats, int]:
        """Where each flight ends within |y| <= radius, and how many were called off."""
        points, lost = np.empty((flights, self.N)), 0
        time = FLIGHT_TIME * min(1, radius / math.sqrt(self.N))
        for first in range(0, flights, _FLIGHTS_AT_ONCE):
            ends = points[first : first + _FLIGHTS_AT_ONCE]
            paths = random.standard_normal(ends.shape)
            paths *= time * random.uniform(0.5, 1.5, (len(ends), 1))
            lost += _fly.native(start, paths, *self._shape, self._walls, self._gram, radius, ends)
            start = ends[-1]
        return points, lost

    def reaches(self, points: Floats) -> Floats:
        """How far the body extends from the origin, towards each point."""
        reaches = np.empty(len(points))
        _multiples.native(points, *self._shape, np.empty(len(self._walls)), reaches)
        return np.asarray(reaches * np.linalg.norm(points, axis=1))


@compiled
def _fly(
    start: Floats,
    paths: Floats,
    columns: Floats,
    bend: Floats,
    slope: Floats,
    walls: Floats,
    gram: Floats,
    radius: float,
    ends: Floats,
) -> int:
    N, P = columns.shape
    rooms, rates, normal, lost = np.empty(P), np.empty(P), np.empty(N), 0
    for flight in range(len(paths)):
        y, v, left = ends[flight], paths[flight], 1.0
        before = ends[flight - 1] if flight else start
        for j in range(N):
            y[j] = before[j]
        _products(columns, y, rooms)
        _products(columns, v, rates)
        for i in range(P):
            rooms[i] = max(1 - rooms[i], 0.0)
        # Calling off a flight that is stuck in a corner keeps the distribution too.
        for _ in range(50 * (N + 10)):
            time, wall = _next_bounce(y, v, rooms, rates, bend, slope, radius, left)
            left -= time
            for j in range(N):
                y[j] += time * v[j]
            if wall == _ARRIVED:
                break
            for i in range(P):
                rooms[i] = max(rooms[i] - time * rates[i], 0.0)
            if wall >= 0:
                kick = 2 * rates[wall] / gram[wall, wall]
                for j in range(N):
                    v[j] -= kick * walls[wall, j]
                for i in range(P):
                    rates[i] -= kick * gram[wall, i]
            elif wall == _INNER_BALL:
                kick = _reflect(v, y)
                for i in range(P):
                    rates[i] -= kick * (1 - rooms[i])
            else:
                for j in range(N):
                    normal[j] = 2 * bend[j] * y[j] + slope[j]
                _reflect(v, normal)
                _products(columns, v, rates)
        else:
            lost += 1
            for j in range(N):
                y[j] = before[j]
    return lost


@compiled_in_place
def _next_bounce(
    y: Floats,
    v: Floats,
    rooms: Floats,
    rates: Floats,
    bend: Floats,
    slope: Floats,
    radius: float,
    time: float,
) -> tuple[float, int]:
    """When, and off what; or else that the flight arrives, after the time that is left."""
    a = b = height = vv = yv = yy = 0.0
    for j in range(len(y)):
        a += bend[j] * v[j] * v[j]
        b += (2 * bend[j] * y[j] + slope[j]) * v[j]
        height += (bend[j] * y[j] + slope[j]) * y[j]
        vv += v[j] * v[j]
        yv += y[j] * v[j]
        yy += y[j] * y[j]
    outer, inner = _larger_root(a, b, 1 - height), _larger_root(vv, 2 * yv, radius * radius - yy)
    wall = _ARRIVED
    if outer < time:
        time, wall = outer, _OUTER_BALL
    if inner < time:
        time, wall = inner, _INNER_BALL
    for i in range(len(rooms)):
        if rates[i] * time > rooms[i]:
            time, wall = rooms[i] / rates[i], i
    return time, wall


@compiled_in_place
def _multiples(
    points: Floats, columns: Floats, bend: Floats, slope: Floats, heights: Floats, out: Floats
) -> None:
    """The multiple of each point that lies on the boundary."""
    for k in range(len(points)):
        a = b = 0.0
        for j in range(len(bend)):
            a += bend[j] * points[k, j] ** 2
            b += slope[j] * points[k, j]
        out[k] = _larger_root(a, b, 1.0)
        _products(columns, points[k], heights)
        for i in range(len(heights)):
            if heights[i] * out[k] > 1:
                out[k] = 1 / heights[i]


@compiled_in_place
def _larger_root(a: float, b: float, room: float) -> float:
    """Of a t^2 + b t = room, without cancellation."""
    room = max(room, 0.0)
    root = math.sqrt(b * b + 4 * a * room)
    return 2 * room / (b + root) if b > 0 else (root - b) / (2 * a)


@compiled_in_place
def _reflect(v: Floats, normal: Floats) -> float:
    """Returns the multiple of the normal that was taken from v."""
    along = square = 0.0
    for j in range(len(v)):
        along += v[j] * normal[j]
        square += normal[j] * normal[j]
    kick = 2 * along / square
    for j in range(len(v)):
        v[j] -= kick * normal[j]
    return kick


@compiled_in_place
def _products(columns: Floats, vector: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = 0
    for j in range(len(vector)):
        entry = vector[j]
        for i in range(len(out)):
            out[i] += entry * columns[j, i]
