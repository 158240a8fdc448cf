import pytest

from exactperc.geometry.separation.problem import SeparationProblem


@pytest.fixture
def always_guess(monkeypatch):
    """Even on tables so tiny that exact arithmetic would be used at once."""
    guessed = property(lambda self: self.method == "auto")
    monkeypatch.setattr(SeparationProblem, "is_guessed", guessed)
