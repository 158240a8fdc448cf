"""The columns of pandas, Polars and Arrow frames, without importing any of them.

`np.asarray` would lose too much: it rounds integers that stand beside a null, takes categories for
numbers, and can show a value where a null hides it.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.categories import MISSING, Categories

# An array is masked where it has nulls.
Values = NDArray[Any] | Categories


class Frame(NamedTuple):
    names: list[str]
    columns: list[Values]
    row_names: Any = None


def to_frame(X: Any, name: str) -> Frame | None:
    """None if `X` is not a data frame."""
    if hasattr(X, "collect_schema") and hasattr(X, "collect"):
        try:
            X = X.collect()
        except Exception as error:  # Polars' errors share no base class with its sources' errors.
            raise InputError(f"the lazy frame {name} failed: {quoted(str(error))}") from None
    names = getattr(X, "column_names", getattr(X, "columns", ()))
    if not isinstance(names, Iterable) or not (names := list(names)):
        return None
    require_size(len(X), len(names), f" of {name}")
    if hasattr(X, "iloc"):
        columns, row_names = [column for _, column in X.items()], X.index
    else:
        is_arrow = hasattr(X, "column_names") and hasattr(X, "columns")  # Its names can repeat.
        columns, row_names = X.columns if is_arrow else [X[n] for n in names], None
    return Frame(list(map(str, names)), list(map(to_values, columns)), row_names)


def require_size(rows: int, columns: int, of: str = "") -> None:
    limits.require_within(rows, limits.ROWS, f"the number of rows{of}")
    limits.require_within(columns, limits.COLUMNS, f"the number of columns{of}")
    limits.require_within(
        rows * columns, limits.CELLS, f"the number of {'entries' if of else 'cells'}{of}"
    )


def to_values(column: Any) -> Values:
    """One column, or anything else that has `__array__`."""
    if isinstance(column, Categories) or is_masked_array(column):
        return column  # type: ignore[no-any-return]
    library = type(column).__module__.partition(".")[0]
    if library == "pandas" and column.ndim == 1:
        return _from_pandas(column)
    if library == "polars" and hasattr(column, "dtype"):
        return _from_polars(column)
    if library == "pyarrow" and hasattr(column, "type"):
        return _from_arrow(column)
    return np.asarray(column)


def missing_in(values: Values) -> NDArray[np.bool_]:
    """Nulls, masked entries, None and NaN, in one dimension."""
    if isinstance(values, Categories):
        return np.asarray(values.codes == MISSING)
    missing, data = np.zeros(values.size, bool), np.asarray(values).ravel()
    if is_masked_array(values):
        missing |= np.ma.getmaskarray(values).ravel()
    if data.dtype.kind == "f":
        return np.asarray(missing | np.isnan(data))
    if data.dtype == object and not set(map(type, data.tolist())) <= {str, int, bool}:
        return np.asarray(missing | np.fromiter(map(_is_missing, data.tolist()), bool))
    return missing


def is_masked_array(value: Any) -> bool:
    """Told without importing `numpy.ma`."""
    return isinstance(value, np.ndarray) and hasattr(value, "mask")


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def _from_pandas(column: Any) -> Values:
    if isinstance(column.dtype, np.dtype):
        return np.asarray(column)
    array = getattr(column, "array", column)
    if column.dtype.name == "category":
        codes = array.codes.astype(np.intp)
        return Categories(array.categories.tolist(), codes, True, bool(array.ordered))
    if hasattr(column.dtype, "pyarrow_dtype"):
        return _from_arrow(array.__arrow_array__())
    nulls = np.asarray(array.isna())
    return _with_nulls(np.asarray(array[~nulls] if nulls.any() else array), nulls)


def _from_polars(column: Any) -> Values:
    kind = type(column.dtype).__name__
    if kind in ("Categorical", "Enum"):
        is_enum = kind == "Enum"
        levels = (column.dtype.categories if is_enum else column.drop_nulls().unique()).to_list()
        numbers = {level: code for code, level in enumerate(levels)} | {None: MISSING}
        codes = np.fromiter(map(numbers.__getitem__, column.to_list()), np.intp)
        return Categories(levels, codes, is_enum, is_enum)
    if column.dtype.is_nested() or kind.endswith("128"):  # NumPy has no type for these.
        return np.fromiter(column.to_list(), object)
    return _with_nulls(column.drop_nulls().to_numpy(), column.is_null().to_numpy())


def _from_arrow(column: Any) -> Values:
    column = column.combine_chunks() if hasattr(column, "combine_chunks") else column
    if hasattr(column, "dictionary"):
        codes = column.indices.cast("int64").fill_null(MISSING).to_numpy()
        levels, ordered = column.dictionary.to_pylist(), column.type.ordered
        return Categories(levels, codes, ordered, ordered).renamed(levels)
    if column.type.num_fields or str(column.type).startswith(("extension", "string_view")):
        return np.fromiter(column.to_pylist(), object)
    nulls = column.is_null().to_numpy(zero_copy_only=False)
    return _with_nulls(column.drop_null().to_numpy(zero_copy_only=False), nulls)


def _with_nulls(present: NDArray[Any], nulls: NDArray[np.bool_]) -> NDArray[Any]:
    if not nulls.any():
        return present
    values = np.zeros(len(nulls), present.dtype)
    values[~nulls] = present
    return np.ma.array(values, mask=nulls)
