"""Binary formats whose columns have types: NumPy's .npy, and Parquet."""

import io
from tokenize import TokenError

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.exact.points.frames import Frame, require_size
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
