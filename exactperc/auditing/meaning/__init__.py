"""From a formula as written to a statement for `claim`, through the definitions in sight."""
