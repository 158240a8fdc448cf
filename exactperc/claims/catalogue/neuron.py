"""One neuron: its hard sign, its distribution, one update, and what layers of neurons add."""

from fractions import Fraction

from flint import arb

from exactperc.claims.catalogue import figures
from exactperc.claims.catalogue.instances import XOR
from exactperc.claims.model import Caveat, Check, Claim, expect
from exactperc.exact.precision import working_precision
from exactperc.exact.real import Real
from exactperc.exact.rounding import to_ball
from exactperc.geometry.separation import separate
from exactperc.prover.library import Library


def _zero_field_is_wrong(library: Library) -> str:
    expect(not separate([[1], [-1]], [1, 1], bias=False).separable, "w = 0 counted as a solution")
    return (
        "If sign(0) were +1, w = 0 would give +1 to both x = 1 and x = -1. No weight does so "
        "strictly."
    )


def _factor_two_matters(library: Library) -> str:
    true = Real(lambda bits: arb(1).exp() / (2 * arb(1).cosh()), 6)
    naive = Real(lambda bits: 1 / (1 + arb(-1).exp()), 6)
    expect(true > naive, "sigmoid(h) would do")
    return f"At h = 1, p(+1) is {true}, and sigmoid(h) is {naive}."


def _one_update(library: Library) -> str:
    from exactperc.networks.gradient import gradient

    step = gradient([{"W": [[0, 0]], "b": [0]}], [1, -1], 1, step="1/10", digits=6)
    (layer,) = step.new_layers or []
    w1, w2, b = Fraction(1, 10), Fraction(-1, 10), Fraction(1, 10)
    expect([*layer["W"][0], *layer["b"]] == [w1, w2, b], f"the new layer is {layer}")
    h = w1 * 1 + w2 * -1 + b
    chance = Real(lambda bits: to_ball(h).exp() / (2 * to_ball(h).cosh()), 6)
    found = f"h' = {h}, p' = {chance}, and the loss falls from {step.loss} to {step.new_loss}"
    expect(found == "h' = 3/10, p' = 0.645656, and the loss falls from 0.693147 to 0.437488", found)
    return f"The new weights are exact; {found}, each correctly rounded."


def _tanh_layer_fits_xor(library: Library) -> str:
    with working_precision(64):
        for (x1, x2), label in zip(*XOR, strict=True):
            z = arb(4 * (x1 + x2) - 2).tanh() - arb(4 * (x1 + x2) - 6).tanh() - 1
            expect(label * z > 0, f"the corner ({x1}, {x2})")
    return (
        "z = tanh(4 x1 + 4 x2 - 2) - tanh(4 x1 + 4 x2 - 6) - 1 has the sign of XOR at all four "
        "corners."
    )


CLAIMS = [
    Claim(
        "hard-sign-gradient",
        "The hard sign has no useful gradient",
        "The hard sign is constant within distance |h| of any h != 0, so its derivative is 0 "
        "there. At 0 its difference quotients have no limit, so it has none.",
        ("h is real. The result at 0 holds whatever value sign(0) is given.",),
        ("sign.sign_locally_constant", "sign.sign_derivative", "sign.no_derivative_at_zero"),
        caveats=(
            Caveat(
                "sign(0) is usually left undefined. Here a zero field is never a correct "
                "classification.",
                _zero_field_is_wrong,
            ),
        ),
        key=True,
        figures=(figures.SIGN, figures.TRAINING),
    ),
    Claim(
        "neuron-distribution",
        "One neuron is logistic regression",
        "The probabilities p(sigma) = exp(sigma h)/(2 cosh h) sum to 1 and have mean tanh h. "
        "The loss is -log p, and p = sigmoid(2 sigma h): logistic regression.",
        ("h is real, and sigma is +1 or -1.",),
        (
            "neuron.probabilities_sum_to_one",
            "neuron.mean_label",
            "neuron.loss_is_surprisal",
            "neuron.logistic_form",
        ),
        caveats=(Caveat("The logit is 2h, not h.", _factor_two_matters),),
        figures=(figures.LOSS,),
    ),
    Claim(
        "worked-update",
        "One step of gradient descent",
        "From zero, one step of size 1/10 on x = (1,-1), sigma = +1 gives w' = (1/10,-1/10), b' "
        "= 1/10, h' = 3/10 and p' = 0.645656. The loss falls from 0.693147 to 0.437488.",
        ("Decimals are rounded to nearest.",),
        checks=(Check("enclosed", _one_update),),
        figures=(figures.LOSS,),
    ),
    Claim(
        "affine-collapse",
        "Affine layers collapse into one",
        "Affine layers compose to an affine map. A tanh layer does not: it fits XOR, which no "
        "affine map does.",
        ("Any widths. The theorem is for one output, and applies to each output in turn.",),
        ("geometry.affine_collapse", "geometry.xor_is_not_separable"),
        (Check("enclosed", _tanh_layer_fits_xor),),
        figures=(figures.XOR,),
    ),
]
