"""Telling the formats apart by their content, and opening each as a `Source`.

delimited      text with a separator between its cells
arff, libsvm   the text formats of Weka and of LIBSVM
workbooks      a sheet as delimited text, from `archives` (`xlsx` and `ods`) or from `xls`
arrays         .npy and Parquet
"""

import re

from exactperc.errors import InputError
from exactperc.files.tables.body import Body, Cells
from exactperc.files.tables.columns import Column
from exactperc.files.tables.formats.arff import is_arff, read_arff
from exactperc.files.tables.formats.arrays import read_npy, read_parquet
from exactperc.files.tables.formats.delimited import TextOptions, read_delimited
from exactperc.files.tables.formats.libsvm import is_libsvm, read_libsvm
from exactperc.files.tables.formats.workbooks import read_sheet
from exactperc.files.tables.source import Options, Source
from exactperc.files.text import decode

__all__ = ["TextOptions", "open_source"]

_IN_PYTHON = "or in Python pass pandas.read_{}(FILE) to read_table"
# How each format begins that is known but not read, and the way out.
_REFUSED = {
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": (
        f"a Stata file: save it as CSV with 'export delimited', {_IN_PYTHON.format('stata')}"
    ),
    rb"\$FL[23]|.{40}ASCII SPSS PORT FILE": (
        f"an SPSS file: save it as CSV with File > Export, {_IN_PYTHON.format('spss')}"
    ),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": (
        f"a SAS file: save it as CSV with PROC EXPORT, {_IN_PYTHON.format('sas')}"
    ),
    rb"ARROW1\0": f"an Arrow or Feather file: save it as Parquet, {_IN_PYTHON.format('feather')}",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file: save the table as CSV with writematrix",
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": (
        "compressed, and not text: unpack it first, or if it is R's own, save it with write.csv"
    ),
}


def open_source(data: bytes, options: Options, given: TextOptions, sheet: Column | None) -> Source:
    if data.startswith(b"PK\x03\x04"):
        from exactperc.files.tables.formats.archives import open_archive

        return Body(read_sheet(open_archive(data), sheet, given), options)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        from exactperc.files.tables.formats.xls import open_xls

        return Body(read_sheet(open_xls(data), sheet, given), options)
    if sheet is not None:
        raise InputError("--sheet applies only to an .xlsx, .xls or .ods workbook")
    if data.startswith(b"\x93NUMPY"):
        return read_npy(data, options)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data):
        return read_parquet(data, options)
    for start, refusal in _REFUSED.items():
        if re.match(start, data, re.DOTALL):
            raise InputError(f"it is {refusal}")
    return Body(_read_text(decode(data, "the file"), given), options)


def _read_text(text: str, given: TextOptions) -> Cells:
    if given.separator is None and not given.skip:
        if is_arff(text):
            return read_arff(text)
        if is_libsvm(text):
            return read_libsvm(text)
    return read_delimited(text, given)
