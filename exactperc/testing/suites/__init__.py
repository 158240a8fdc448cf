"""The suites of reference vectors: chosen hard cases, and ordinary ones drawn from a seed."""

from exactperc.testing.suites import counting, geometry, networks

SUITES = {suite.name: suite for area in (counting, networks, geometry) for suite in area.SUITES}
