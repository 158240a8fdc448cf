"""Binary formats whose columns have types: NumPy's .npy, and Parquet."""

import io
from tokenize import TokenError

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.exact.points.frames import Frame, require_size, to_frame
from exactperc.files.tables.frames import Typed
from exactperc.files.tables.source import Options


def read_npy(data: bytes, options: Options) -> Typed:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, MemoryError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise InputError(f"it is not a usable .npy array: {quoted(str(error))}") from None
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2):
        raise InputError(
            f"it must be a table of real numbers, not {array.dtype.name} with shape {array.shape}"
        )
    array = array if array.ndim == 2 else array[:, None]
    require_size(*array.shape)
    return Typed(Frame([""] * array.shape[1], list(np.ascontiguousarray(array.T))), options)


def read_parquet(data: bytes, options: Options) -> Typed:
    try:
        import pyarrow  # type: ignore[import-untyped, unused-ignore]
        from pyarrow import parquet
    except ImportError:
        raise InputError(
            "it is a Parquet file, which needs pyarrow: pip install 'exactperc[parquet]'"
        ) from None
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(data))
        require_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        frame = to_frame(table, "the file") or Frame([], [])
        index = list((table.schema.pandas_metadata or {}).get("index_columns", []))
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"it is not a usable Parquet file: {quoted(str(error))}") from None
    source = Typed(frame, options)
    # pandas saves a frame's index after its columns, where it would pass for the label.
    source.spare = {j for j, name in enumerate(frame.names) if name in index}
    kept = () if isinstance(options.keep, bool) else source.names.find_all(options.keep, "keep")
    for j in sorted(source.spare.difference(kept)):
        source.notes.append(f"left out {source.names.describe(j)}, the index that pandas saved")
    return source
