"""Small strategies from which the others are built."""

from hypothesis import strategies as st

from exactperc.exact.numbers import to_integer

SIGNS = st.sampled_from([1, -1])


def sizes(least: int, most: int, name: str, limit: int) -> st.SearchStrategy[int]:
    return st.integers(least, to_integer(most, name, least=least, most=limit))
