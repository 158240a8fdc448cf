"""The limits of `audit`, and the error for a formula that cannot be read."""

DOCUMENT_BYTES = 2**28  # a notebook carries its images
MACRO_TOKENS = 20_000  # that the macros of one formula may produce
MACRO_LENGTH = 2_000  # of one definition, in characters
FORMULA_TOKENS = 20_000
NESTING = 40
TREE_NODES = 20_000  # in a formula with its definitions written out
INCLUDED_FILES = 100
SECONDS = 2  # of search, for one statement


class Unread(Exception):
    """One formula is not understood. The message says why, and the audit goes on."""
