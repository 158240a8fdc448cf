"""A volume of any smallness, as a product of shares that are each large enough to sample.

Balls about the body's centre cut it into nested parts. A walk in each part measures the share that
lies in the next, and the smallest part is a good share of its ball, whose volume is known. Trial
walks fix the coordinates and the radii first, so the runs that count are independent.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from exactperc.exact.tasks import Progress, run_tasks
from exactperc.geometry.confidence import stream
from exactperc.geometry.volume.billiards import UNBOUNDED, Billiards
from exactperc.geometry.volume.body import Body, log_unit_ball
from exactperc.geometry.volume.estimate import Estimate, exp_of
from exactperc.geometry.volume.patterns import Floats

WALLS = 3_000
SAMPLES_PER_RUN, FEWEST_RUNS = 40_000, 10
# In each part, a run discards its first flights and then keeps so many.
_DISCARDED, _KEPT = 16, 128
# A run that is worth fewer independent points than this may still remember where it began.
_INDEPENDENT = 8
# The runs are not quite normal, so an interval that must cover 95% of the time asks for more.
_STUDENT_LEVEL = 0.97
_SHARE = 0.3
_ROUNDING_WALKS = 30


def estimate(body: Body, samples: int, seed: int, progress: Progress | None) -> Estimate:
    from scipy.special import stdtrit

    random, N = stream(seed, "plan"), len(body.slope)
    billiards, doubt = _rounded(body, random)
    if billiards is None:
        return Estimate(None, None, 0, seed, reason=doubt)
    plan = _Plan(billiards, _radii(billiards, random), seed)
    count = max(FEWEST_RUNS, samples // SAMPLES_PER_RUN)
    runs = list(run_tasks(plan.run, range(count), progress=progress, frees_gil=True))
    means, variances, lost = (np.array(column) for column in zip(*runs, strict=True))
    flights = count * _KEPT * (len(plan.radii) - 1)
    shares = means.mean(axis=0)
    if not shares.all():
        return Estimate(None, None, 0, seed, reason="the walk met no solution")

    log_ball = N * math.log(plan.radii[-1]) + log_unit_ball(N)
    powers = np.array([1, *[-1] * (len(shares) - 2), 1])
    log_volume = billiards.body.log_scale + log_ball + np.log(shares) @ powers
    # To first order, the error of the logarithm is the mean of these independent terms.
    spread = ((means / shares) @ powers).std(ddof=1)
    error = stdtrit(count - 1, (1 + _STUDENT_LEVEL) / 2) * spread / math.sqrt(count)
    if lost.sum() > flights / 100:
        doubt = "too many flights of the walk were stuck in corners"
    elif (variances.mean(axis=0) / shares**2).sum() < _INDEPENDENT * spread**2:
        doubt = "the runs of the walk disagree, so it has not mixed"
    ends = exp_of(log_volume - error), exp_of(min(log_volume + error, 0))
    return Estimate(exp_of(log_volume), None if doubt else ends, flights, seed, "walk", doubt)


@dataclass(frozen=True)
class _Plan:
    billiards: Billiards
    radii: list[float]
    seed: int

    def run(self, number: int) -> tuple[Floats, Floats, int]:
        """The mean and variance of each share's terms, and the number of flights called off.

        The shares are: the solutions in the body, each part in the last, and the last in its ball.
        """
        random, billiards = stream(self.seed, "run", number), self.billiards
        point, lost = np.zeros(billiards.N), 0
        terms: list[Floats] = []
        for radius, inner in pairwise(self.radii):
            points, stuck = billiards.walk(point, radius, _DISCARDED + _KEPT, random)
            points, lost = points[_DISCARDED:], lost + stuck
            if not terms:
                terms.append(billiards.body.solves(points).astype(float))
            reaches = billiards.reaches(points).clip(max=radius)
            # Given its direction, this is a point's chance to lie within the inner radius.
            terms.append((inner / reaches).clip(max=1) ** billiards.N)
            point = _within(points[-1], inner)
        terms.append(_shares_of_ball(billiards, self.radii[-1], random))
        return np.mean(terms, axis=1), np.var(terms, axis=1), lost


def _rounded(body: Body, random: np.random.Generator) -> tuple[Billiards | None, str | None]:
    """Move the body until its points have mean 0 and about unit variance in every direction.

    Of a long table only the walls that matter are kept. `Body.solves` accounts for the others.
    """
    N = len(body.slope)
    chosen, flights = np.argsort(-np.linalg.norm(body.walls, axis=1))[: 4 * N], 20 * N + 200
    for _ in range(_ROUNDING_WALKS):
        body = body.aligned()
        points, _ = Billiards(body, chosen).walk(np.zeros(N), UNBOUNDED, flights, random)
        crossed = body.worst_walls(points, np.zeros(flights))
        inside, room = np.mean(crossed < 0), WALLS - len(chosen)
        if inside < 0.9:
            chosen = np.union1d(chosen, np.unique(crossed[crossed >= 0])[:room])
        if inside < 0.1:
            if room:
                continue
            return None, f"more than {WALLS:,} rows bound the solutions"
        variances, axes = np.linalg.eigh(np.cov(points.T))
        spreads = np.sqrt(variances.clip(min=1e-4))  # A walk that never moved has none.
        body = body.moved(points[crossed < 0].mean(axis=0), axes * spreads)
        if 1 / 5 < variances[0] <= variances[-1] < 5 and (inside > 0.4 or not room):
            return Billiards(body.aligned(), chosen), None
    return Billiards(body.aligned(), chosen), "no coordinates made the solutions round enough"


def _radii(billiards: Billiards, random: np.random.Generator) -> list[float]:
    radii, point = [UNBOUNDED], np.zeros(billiards.N)
    while len(radii) == 1 or _shares_of_ball(billiards, radii[-1], random).mean() < _SHARE:
        points, _ = billiards.walk(point, radii[-1], _DISCARDED + _KEPT, random)
        radii.append(float(np.quantile(np.linalg.norm(points[_DISCARDED:], axis=1), _SHARE)))
        point = _within(points[-1], radii[-1])
    return radii


def _shares_of_ball(billiards: Billiards, radius: float, random: np.random.Generator) -> Floats:
    reaches = billiards.reaches(random.standard_normal((_KEPT, billiards.N)))
    return np.asarray((reaches / radius).clip(max=1) ** billiards.N)


def _within(point: Floats, radius: float) -> Floats:
    return np.asarray(point * min(1, (1 - 1e-9) * radius / np.linalg.norm(point)))
