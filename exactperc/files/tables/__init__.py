"""Tables as people save them, read exactly. In the order of the work:

reader       `read_table` and `as_table`, which both make a `table`
formats/     opens a file as a `source`: a `body` of text cells, or typed columns (`frames`)
text         text to rows, and to blocks of cells
layout       finds the table in a text, through `separators`, `shape` and `headers`
assembly     gives the `columns` their roles, with `identifiers` and `encoding`, and drops rows
body         reads numbers through `decimals` (in bulk), `spelling` (one cell), `marks` (1,234)
             and `scaling` (to integers); and words through `classes`
"""

from exactperc.files.tables.reader import as_table, read_table
from exactperc.files.tables.table import Table

__all__ = ["Table", "as_table", "read_table"]
