"""Moves a trial until it meets the conditions."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from flint import arb, fmpq, fmpq_mat

from exactperc.exact.numbers import from_fmpq
from exactperc.kernel.instances.evaluation import Evaluator, bounded
from exactperc.kernel.instances.values import NoValue, Value, fraction, integer, need
from exactperc.kernel.instances.verdicts import Root
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import Rational, Term, lift
from exactperc.prover.refuting.choices import SIMPLE, Choices, turning_points
from exactperc.prover.refuting.trials import FEW_TERMS, Place, Trial

_MOST_COMPARISONS, _MOST_UNKNOWNS, _MOST_VALUES, _SECANT_STEPS = 200, 3, 12, 30
_ROOT_BITS = 160  # each further root is located less closely, since it rests on those before it


def met(trial: Trial, givens: list[Term], choices: Choices, draw: random.Random) -> Trial | None:
    """The integers are mended first, since they say how many comparisons there are."""
    with suppress(NoValue):
        counts = [g for g in givens if g.is_comparison and all(v.head == "integer" for v in g.free)]
        trial = _mended(trial, counts, choices, draw)
        others = [c for c in written_out(givens, trial) if c.head != "==" and c not in counts]
        trial = solved(_mended(trial, others, choices, draw), givens, draw)
        return trial if meets(trial, givens) else None
    return None


def meets(trial: Trial, givens: Iterable[Term]) -> bool:
    at_roots = {root.equation for root in trial.roots.values()}
    return all(given in at_roots or trial.truth(given) for given in givens)


def written_out(givens: Iterable[Term], trial: Trial) -> list[Term]:
    """The comparisons that the conditions make at this trial's sizes."""
    found = []
    for given in givens:
        if given.head == "all":
            index, *ends, body = bounded(given)
            low, high = (integer(Evaluator(FEW_TERMS).value(end, trial.values())) for end in ends)
            need(high - low < _MOST_COMPARISONS)
            each = (substitute(body, {index: lift(k)}) for k in range(low, high + 1))
            found += written_out(each, trial)
        elif given.is_comparison:
            found.append(given)
        need(len(found) <= _MOST_COMPARISONS)
    return found


def _mended(trial: Trial, comparisons: list[Term], choices: Choices, draw: random.Random) -> Trial:
    """Move one number for each comparison that fails, without spoiling those before it."""
    for i, comparison in enumerate(comparisons):
        if trial.truth(comparison):
            continue
        for place, number in _moves(trial, comparison, choices, draw):
            moved = trial.changed({place: number})
            touched = (c for c in comparisons[i::-1] if place.variable in c.free)
            if all(map(moved.truth, touched)):
                trial = moved
                break
    return trial


def _moves(
    trial: Trial, comparison: Term, choices: Choices, draw: random.Random
) -> Iterator[tuple[Place, Rational]]:
    places = trial.places([comparison])
    for place in draw.sample(places, min(len(places), _MOST_UNKNOWNS)):
        near = choices.get(place.variable, SIMPLE)[:_MOST_VALUES]
        yield from [(place, -trial[place])] if place.indices else ()
        yield from ((place, number) for number in draw.sample(near, len(near)))
        if place.indices is None:
            others = {
                p.variable: lift(trial[p]) for p in places if p.indices is None and p != place
            }
            alone = substitute(comparison, others)
            yield from ((place, number) for number in turning_points(place.variable, [alone]))


def solved(trial: Trial, givens: list[Term], draw: random.Random) -> Trial:
    """Solve each equation for a number that no earlier one reads, or all as a linear system."""
    trial = replace(trial, roots={})
    equations = [c for c in written_out(givens, trial) if c.head == "=="]
    taken: set[Place] = set()
    for equation in equations:
        places = trial.places([equation])
        if not trial.truth(equation):
            free = [place for place in places if place not in taken]
            draw.shuffle(free)
            alone = [Place(side) for side in equation.args if Place(side) in free]
            # An equation that defines a name is solved for it; otherwise reals give way first.
            free.sort(key=lambda place: (place not in alone, place.variable.head == "integer"))
            found = next(_solutions(trial, equation, free, equation in givens, draw), None)
            if found is None:
                return _linear_system(replace(trial, roots={}), equations, draw)
            trial = found
        taken.update(places)
    return trial


def _gap(trial: Trial, equation: Term) -> Value:
    left, right = trial.sides(equation)
    return left - right


def _solutions(
    trial: Trial, equation: Term, free: list[Place], may_be_inexact: bool, draw: random.Random
) -> Iterator[Trial]:
    def scaled(factor: Rational) -> Trial:
        return trial.changed({place: trial[place] * factor for place in free if place.indices})

    def at(place: Place, number: Rational) -> Trial:
        return trial.changed({place: number})

    # Scaling makes probabilities of positive entries, where moving one would make it negative.
    lines: list[tuple[Callable[[Rational], Trial], Rational, Term | None]] = []
    lines += [(scaled, 1, None)] * (sum(bool(place.indices) for place in free) > 1)
    lines += [(partial(at, place), trial[place], place.variable) for place in free[:_MOST_UNKNOWNS]]
    inexact = []
    for line, start, variable in lines:
        with suppress(NoValue):
            root = _secant(lambda x, line=line: _gap(line(x), equation), start)  # type: ignore[misc]
            for number in (root, root.limit_denominator(10**9)):
                fits = not variable or variable.head != "integer" or number.denominator == 1
                if fits and line(number).truth(equation):
                    yield line(number)
            if variable and variable.head == "real" and may_be_inexact:
                inexact.append((line(root), variable, root))
                if variable in equation.args:
                    break
    for near, variable, root in inexact:
        width = (abs(root) + 1) / 2 ** (_ROOT_BITS // (2 + len(trial.roots)) + 40)
        ends = [near.changed({Place(variable): root + step}) for step in (-width, width)]
        if {end.truth(Term("<", *equation.args)) for end in ends} == {True, False}:
            located = Root(equation, root - width, root + width)
            yield replace(near, roots={**near.roots, variable: located})
    for place in free[:_MOST_UNKNOWNS]:  # such as s^2 == 1, from a start at which it is flat
        moved = (at(place, number) for number in draw.sample([-1, 0, 1], 3))
        yield from (candidate for candidate in moved if candidate.truth(equation))


def _secant(gap: Callable[[Rational], Value], start: Rational) -> Fraction:
    """Near a zero. The first step is exact, and so solves a linear equation."""
    old, new = Fraction(start), Fraction(start) + Fraction(1, 16)
    before = gap(old)
    for count in range(_SECANT_STEPS):
        now = gap(new)
        if arb(now).contains(0):
            return new
        need(now - before != 0)
        step = now * fraction(new - old) / (now - before)
        need(abs(step) < 2**_ROOT_BITS)
        if count or isinstance(step, arb):
            step = (arb(step) * 2**_ROOT_BITS).mid().floor().mid().fmpq() / 2**_ROOT_BITS
        old, new, before = new, new - from_fmpq(step), now
        if abs(new - old) * 2 ** (_ROOT_BITS - 20) < 1:
            return new
    raise NoValue


def _linear_system(trial: Trial, equations: list[Term], draw: random.Random) -> Trial:
    places = trial.places(equations)
    draw.shuffle(places)
    places.sort(key=lambda place: place.variable.head == "integer")
    need(len(places) * len(equations) <= _MOST_COMPARISONS)
    rows = []
    for equation in equations:
        now = _gap(trial, equation)
        rows.append(
            [*(_gap(trial.changed({p: trial[p] + 1}), equation) - now for p in places), -now]
        )
    need(all(isinstance(entry, fmpq) for row in rows for entry in row))
    reduced, rank = fmpq_mat(rows).rref()
    for *row, step in reduced.tolist()[:rank]:
        need(fmpq(1) in row)
        place = places[row.index(fmpq(1))]  # in reduced form, a row starts with 1
        need(place.variable.head != "integer" or step.denominator == 1)
        trial = trial.changed({place: trial[place] + from_fmpq(step)})
    return trial
