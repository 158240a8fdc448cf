import pytest

from exactperc.kernel.margin_bounds import check_margin_missed, check_margin_reached
from exactperc.kernel.rejection import Rejected

ROWS = [[7, 1], [-1, 7], [9, 9]]  # The maximum margin is 5, along (3, 4).


def test_a_margin_is_reached_up_to_the_maximum_and_missed_past_it():
    check_margin_reached(ROWS, 5, [3, 4])
    check_margin_reached([[1]], 1, [1])
    check_margin_missed(ROWS, 6, [1, 1, 0])
    check_margin_missed([[1], [-1]], 1, [1, 1])


@pytest.mark.parametrize(
    ("margin", "weights"), [(6, [3, 4]), (5, [1, 1]), (5, [-3, -4]), (5, [0, 0]), (1, [-1, -1])]
)
def test_weights_that_miss_are_rejected(margin, weights):
    with pytest.raises(Rejected):
        check_margin_reached(ROWS, margin, weights)


@pytest.mark.parametrize(
    ("margin", "multipliers"),
    [(5, [1, 1, 0]), (6, [1, 0, 0]), (4, [2, 2, -1]), (6, [0, 0, 0]), (-6, [1, 1, 0])],
)
def test_multipliers_that_show_nothing_are_rejected(margin, multipliers):
    with pytest.raises(Rejected):
        check_margin_missed(ROWS, margin, multipliers)


def test_floats_are_refused():
    with pytest.raises(TypeError):
        check_margin_reached(ROWS, 5, [3.0, 4.0])
    with pytest.raises(TypeError):
        check_margin_missed(ROWS, 5.5, [1, 1, 0])
