"""The words that each format of proof files reserves. A released format's never change."""

from typing import NamedTuple


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Format(NamedTuple):
    number: int
    keywords: frozenset[str]
    built_in: frozenset[str]  # the functions and constants, which no file can redefine


_FIRST = Format(
    1,
    _words("""
    integer real array format import define let theorem axiom given show have by base step for in
    if and on from varying using arithmetic induction cases termwise square auto
    """),
    _words("exp log ln sinh cosh tanh sigmoid sqrt abs Abs sign delta Sum E diff"),
)
_SECOND = Format(
    2,
    _FIRST.keywords
    | _words("exists is not take such that suppose with proof end use unfold or at"),
    _FIRST.built_in
    | _words("""
    pi oo sin cos tan asin acos atan erf erfc floor ceiling Max Min Product Integral limit signs
    """),
)
FORMATS = {"1": _FIRST, "2": _SECOND}
NEWEST = _SECOND

# The names that the first release shipped. Any that came later gives way to a user's own.
FIRST_AXIOMS = _words(
    """
    congruence antisymmetry discreteness reciprocal power_step power_step_nonzero power_real
    sum_empty sum_last delta_equal delta_unequal mean_congruence exp_add exp_tangent exp_log
    sinh_definition cosh_definition tanh_definition sigmoid_definition sqrt_square
    sqrt_nonnegative abs_positive abs_negative sign_positive sign_negative locally_constant
    exp_derivative log_derivative sinh_derivative cosh_derivative tanh_derivative
    sigmoid_derivative sqrt_derivative abs_derivative
    """
)
FIRST_NAMES = _words(
    """
    factorial factorial_zero factorial_step binomial binomial_zero binomial_step
    factorial_positive binomial_negative binomial_above binomial_first binomial_last
    binomial_nonnegative binomial_positive symmetry absorption binomial_factorials head_pascal
    row_sum head_full head_complement first_moment second_moment binomial_mean binomial_variance
    chebyshev alternating_sign even_power log_of_product log_of_reciprocal log_above
    sigmoid_increasing tanh_as_sigmoid tanh_increasing sum_shift binomial_at_most_all committee
    hockey_stick binomial_theorem binomial_series more_patterns more_dimensions likely_below
    unlikely_above at_least_half C C_zero C_step closed_form recursion no_dimension
    one_dimension two_dimensions every_labelling one_pattern uniqueness duality half_at_capacity
    count_nonnegative at_least_two not_every_labelling at_most_all probability_is_a_tail
    power_positive power_add_natural power_add power_nonzero power_of_product power_of_one
    exp_zero exp_positive exp_at_least_one exp_above_one exp_is_one exp_increasing
    exp_nondecreasing log_exp log_tangent cosh_positive sqrt_positive abs_nonnegative
    sums_commute affine_collapse boundary_is_normal boundary_has_a_point zero_weights
    scaling_keeps_signs scaling_reaches_any_margin feasible_cone rosenblatt_field
    rosenblatt_example xor_is_not_separable larger_margin_is_stricter
    orthogonal_patterns_separate output_weight output_bias hidden_weight hidden_bias other_label
    probabilities_sum_to_one mean_label loss_is_surprisal logistic_form loss_slope neuron_weight
    neuron_bias sign_locally_constant sign_derivative sign_quotients_unbounded sum_of_zeros
    sum_nonnegative sum_first sum_split telescoping sifting threshold_gap bound_above
    bound_below vanishes_above certain_below upper_absorption central_halves central_step
    central_bound next_pattern drops_shrink falls_from_half falls_slowly window_lower_bound
    progress growth novikoff update_is_a_subgradient_step many_updates many_updates_suffice
    mean_of_field second_moment_of_field field_variance normalized_variance
    """
)
