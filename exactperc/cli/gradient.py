import click

from exactperc.cli.common import digits_option, json_option, show


@click.command("gradient")
@click.argument("file", metavar="NETWORK.json")
@click.option("--step", metavar="ETA", help="Also take one step of gradient descent of this size.")
@click.option("--input-gradient", is_flag=True, help="Also give the gradient by x.")
@digits_option
@json_option
def command(file: str, step: str | None, input_gradient: bool, digits: str, as_json: bool) -> int:
    """Loss and gradient of a network, correctly rounded.

    \b
    NETWORK.json lists the layers from input to output, with one row of W a unit:
      {"layers": [{"W": [["1/2", -1], [0.25, 2]], "b": [0, 0.1], "activation": "tanh"},
                  {"W": [[1, -1]], "b": [0]}],
       "x": [1, -1], "label": 1}

    The loss is log(2 cosh z) - label z, summed over the rows of x. The key "loss" may also be
    "bce", "cross_entropy" or "mse", and "reduction" may be "mean". The manual lists the other
    layers, and says how to give a model as equations.
    """
    from exactperc.exact.numbers import to_digits
    from exactperc.networks.gradient import Gradient
    from exactperc.networks.sources import read_network

    count = to_digits(digits)
    result = Gradient(read_network(file, step=step), count, shows_input=input_gradient)
    show(result, as_json)
    return 3 if result.undecided else 0
