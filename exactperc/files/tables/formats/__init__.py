"""Telling the formats apart by their content, and opening each as a `Source`.

delimited   text with a separator between its cells
workbooks   a sheet, as delimited text
arrays      .npy and Parquet
"""

from exactperc.errors import InputError
from exactperc.files.tables.body import Body
from exactperc.files.tables.columns import Column
from exactperc.files.tables.formats.arrays import read_npy
from exactperc.files.tables.formats.delimited import TextOptions, read_delimited
from exactperc.files.tables.source import Options, Source
from exactperc.files.text import decode

__all__ = ["TextOptions", "open_source"]


def open_source(data: bytes, options: Options, given: TextOptions, sheet: Column | None) -> Source:
    if data.startswith(b"PK\x03\x04"):
        from exactperc.files.tables.formats.workbooks import read_sheet

        text, true_decimals, notes = read_sheet(data, sheet)
        cells = read_delimited(text, given._replace(separator="\t"))
        cells.notes[:0] = notes
        if true_decimals:
            cells.separator = None
        return Body(cells, options)
    if sheet is not None:
        raise InputError("--sheet applies only to an .xlsx, .xls or .ods workbook")
    if data.startswith(b"\x93NUMPY"):
        return read_npy(data, options)
    text = decode(data, "the file")
    return Body(read_delimited(text, given), options)
