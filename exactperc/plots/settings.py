"""Matplotlib's default settings, so that no matplotlibrc can stop or change a figure."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import RLock

import matplotlib
from matplotlib.font_manager import FontProperties, findfont, get_font

# Matplotlib keeps one set of settings for the whole process.
_LOCK = RLock()
_FONT = "DejaVu Sans"


@contextmanager
def default_settings() -> Iterator[None]:
    """Whatever makes or renders a figure runs under this, often as a decorator.

    The user's fonts come after ours, where they only supply letters that ours lacks.
    """
    with _LOCK, matplotlib.rc_context():
        fonts = list(dict.fromkeys([_FONT, *_chosen_fonts()]))
        matplotlib.rcdefaults()
        matplotlib.rcParams["font.family"] = fonts
        yield


def _chosen_fonts() -> Iterator[str]:
    for family in matplotlib.rcParams["font.family"]:
        with suppress(ValueError):  # It is not installed.
            path = findfont(FontProperties(family=[family]), fallback_to_default=False)
            yield get_font(path).family_name
