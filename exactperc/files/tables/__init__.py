"""Tables as people save them, read exactly.

reader      read_table: tells the formats apart, and chooses the columns
workbooks   a sheet of an .xlsx file, as text
text        bytes to rows, and to blocks of cells
layout      finds the table: separator, title, header, footer
spelling    what one cell says
decimals    what a block of cells says, in bulk
scaling     decimals to integers, with one scale a column
body        walks the blocks: missing values, labels, the decimal mark
"""

from exactperc.files.tables.reader import read_table
from exactperc.files.tables.table import Table

__all__ = ["Table", "read_table"]
