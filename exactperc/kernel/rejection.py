"""How the kernel says no. It raises, and never asserts, so `python -O` changes nothing."""


class Rejected(Exception):
    """A proof step or a certificate does not establish what it says."""


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise Rejected(reason)
