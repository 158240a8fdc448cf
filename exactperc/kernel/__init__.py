"""The trusted code: inference rules and certificate checks. It imports nothing else of ours."""
