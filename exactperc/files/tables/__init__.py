"""Tables as people save them, read exactly. In the order of the work:

reader      `read_table`: tells the formats apart, and makes a `table`
workbooks   a sheet of an .xlsx file, as text
text        text to rows, and to blocks of cells
layout      finds the table in a text, through `separators`, `shape` and `headers`
columns     chooses the coordinates and the label
body        walks the blocks, through `decimals` (in bulk), `spelling` (one cell) and `classes`
scaling     decimals to integers, with one scale a column
"""

from exactperc.files.tables.reader import as_table, read_table
from exactperc.files.tables.table import Table

__all__ = ["Table", "as_table", "read_table"]
