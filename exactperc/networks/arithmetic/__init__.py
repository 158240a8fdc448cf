"""Ways to evaluate a model's equations: in balls, in polynomials and in doubles."""
