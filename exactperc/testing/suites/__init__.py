"""The suites of reference vectors: chosen hard cases, and ordinary ones drawn from a seed."""

from exactperc.testing.suites import counting, geometry, layers, networks

_AREAS = counting, networks, geometry, layers
SUITES = {suite.name: suite for area in _AREAS for suite in area.SUITES}
