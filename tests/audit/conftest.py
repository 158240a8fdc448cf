import pytest

import exactperc as ep


@pytest.fixture
def audit(tmp_path):
    """The formulas of a document with this text."""

    def formulas(text, name="notes.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return ep.audit(tmp_path / name).formulas

    return formulas
