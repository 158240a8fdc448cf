import click

from exactperc.cli.common import json_option, show
from exactperc.exact.floats import FLOAT_TYPES


@click.command("conform")
@click.argument("suite")
@click.argument("program", nargs=-1, metavar="[-- COMMAND...]")
@click.option(
    "--python", metavar="MODULE:FUNCTION", help="Test this function. MODULE may be a .py."
)
@click.option(
    "--dtype",
    type=click.Choice(list(FLOAT_TYPES), case_sensitive=False),
    default="float64",
    show_default=True,
    help="The type that the code computes in.",
)
@click.option("--ulps", metavar="U", help="The tolerance, in place of each case's own.")
@click.option("--skip", metavar="FLAG", multiple=True, help="Leave out the cases with this flag.")
@click.option("--seed", metavar="S", default=0, help="Chooses the ordinary cases.  [default: 0]")
@click.option("--timeout", metavar="T", default="20", help="Seconds for a reply.  [default: 20]")
@json_option
def command(
    suite: str,
    program: tuple[str, ...],
    python: str | None,
    dtype: str,
    ulps: str | None,
    skip: tuple[str, ...],
    seed: int,
    timeout: str,
    as_json: bool,
) -> int:
    """Test a function or a program against reference vectors.

    \b
    SUITE is a file from `exactperc vectors`, or one of
      cover-count  binomial-cdf  binomial-logcdf  binomial-sf  binomial-logsf
      neuron-loss  neuron-gradient  neuron-update  two-layer-gradient
      perceptron-training  separability  dichotomy-count
      log-sum-exp  softmax  cross-entropy  gelu  gelu-tanh  layer-norm
      softmax-gradient  cross-entropy-gradient  gelu-gradient
      gelu-tanh-gradient  layer-norm-gradient

    \b
    A function gets each case's inputs by name. A program reads one case a line,
      {"id": "...", "n": "10", "k": "3", "p": "0.5"}
    and writes one reply a line,
      {"id": "...", "value": 0.171875}
    """
    if bool(program) == (python is not None):
        raise click.UsageError("give either --python MODULE:FUNCTION or -- COMMAND")
    from exactperc.testing.conformance import conform

    result = conform(
        suite, python or program, dtype=dtype, ulps=ulps, skip=skip, seed=seed, timeout=timeout
    )
    show(result, as_json)
    return 0 if result else 1
