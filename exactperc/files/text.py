"""Bytes to text, as editors and spreadsheets save it."""

import io

from charset_normalizer import from_bytes

from exactperc.errors import InputError


def decode(data: bytes, name: str) -> str:
    """The text, with a line feed at the end of every line. Errors call the file `name`."""
    # With a sample of one byte, no statistics play a part: the first encoding that fits is used.
    found = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    text = "\0" if found is None else str(found)
    if "\0" in text:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    return text if text.endswith("\n") else text + "\n"
