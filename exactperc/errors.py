"""The errors that callers can expect. The command turns each into one line and an exit status."""


class InputError(ValueError):
    """Bad input. The message names the cause and the place."""


class LimitError(InputError):
    """Input past a stated limit."""


class UndecidedError(ArithmeticError):
    """A question still open at the stated top precision or effort."""


def quoted(value: object) -> str:
    """A user's value as it appears in a message: short, on one line, with controls escaped."""
    if isinstance(value, int) and value.bit_length() > 200:
        return f"an integer of {value.bit_length():,} bits"
    try:
        text = " ".join(map(str.strip, repr(value).splitlines()))
    except ValueError:  # Python refuses to print an integer of over 4,300 digits.
        return f"a {type(value).__name__} that holds a very long integer"
    return text if len(text) <= 70 else f"{text[:50]}...{text[-12:]}"


def printable(name: object) -> str:
    """A user's name for a file, a class or a column, safe to write to a terminal."""
    text = str(name)
    return text if text.isprintable() else repr(text)
