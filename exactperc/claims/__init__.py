"""The catalogue of claims, each with its statement, assumptions and evidence."""
