"""Decides a statement that a user typed: proves it, refutes it, or says what was tried."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_fraction
from exactperc.prover.deciding import remarks
from exactperc.prover.deciding.attempts import Attempts
from exactperc.prover.deciding.decision import Contradictory as Contradictory
from exactperc.prover.deciding.decision import Decision as Decision
from exactperc.prover.library import known_theory
from exactperc.prover.syntax.statements import Typed, parse_statement

_BASIC = "arrays"  # the proof file that holds all that rewriting needs
_SHARE_FOR_A_FIRST_LOOK = 0.1
_MOST_SECONDS = 10**6
_SHARE_FOR_A_HINT = 0.05  # of the time, for trying the integers instead


def claim(
    statement: str,
    *,
    given: str | Sequence[str] = (),
    let: str | Sequence[str] = (),
    integer: str | Sequence[str] = (),
    real: str | Sequence[str] = (),
    seconds: Any = limits.CLAIM_SECONDS,
    where_defined: bool = False,
    quick: bool = False,
) -> Decision:
    """Decide a statement, for all values of its variables that meet the `given` conditions.

    `let` holds abbreviations, such as "a[j] = tanh(h[j])". A name is real unless `integer` lists
    it, it stands in an index, a bound or a count, or it is n or N and `real` does not list it.
    The search stops after `seconds` of processor time. `where_defined` assumes whatever makes the
    statement defined, and lists it in `assumed`. `quick` only tries a few numbers, and no proof.
    """
    allowed = to_fraction(seconds, "seconds")
    if not 0 < allowed <= _MOST_SECONDS:
        raise InputError(f"seconds must be above 0 and at most 1,000,000, not {quoted(seconds)}")
    typed = Typed(
        statement,
        _texts(given, "given"),
        _texts(let, "let"),
        _names(integer, "integer"),
        _names(real, "real"),
    )
    basic, allowed_seconds = known_theory(_BASIC), float(allowed)
    parsed = parse_statement(typed, basic.definitions)
    attempts = partial(Attempts, parsed, where_defined=where_defined)
    if quick:
        return attempts(basic, allowed_seconds).quickly()
    first = allowed_seconds * _SHARE_FOR_A_FIRST_LOOK
    decision = (
        attempts(basic, first).first_look()
        or attempts(known_theory(), allowed_seconds - first).decide()
    )
    if decision.verdict == "verified":
        return decision
    options = remarks.possible_integers(parsed, decision)
    hints = _over_the_integers(typed, options, allowed_seconds * _SHARE_FOR_A_HINT)
    return replace(
        decision, detail="; ".join([decision.detail, *hints, *remarks.reminders(parsed)])
    )


def _over_the_integers(typed: Typed, options: list[list[str]], seconds: float) -> Iterator[str]:
    """Says so, if the statement is proved once some of its real names are taken as integers."""
    for option in options:
        names = [name for name in option if name not in typed.reals]
        with suppress(InputError):  # as when no integer meets the conditions
            again = typed._replace(integers=[*typed.integers, *names])
            attempts = Attempts(
                parse_statement(again, known_theory(_BASIC).definitions), known_theory(), seconds
            )
            if names and (found := attempts.decide()).level == "proved" and not found.detail:
                flags = " ".join(f"--integer {name}" for name in names)
                yield f"it is proved over the integers: add {flags} if you meant those"
                return


def _texts(given: Any, option: str) -> list[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"{option} must be text or a list of texts, not {quoted(text)}")
    return texts


def _names(given: Any, option: str) -> list[str]:
    return [name for text in _texts(given, option) for name in text.replace(",", " ").split()]
