"""Tables to and from pandas."""

from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    import pandas as pd


def to_pandas(table: pl.DataFrame) -> "pd.DataFrame":
    """Column by column, which needs no Arrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in table})


def from_pandas(table: "pd.DataFrame | pd.Series") -> pl.DataFrame:
    """The way back. An index is kept unless it only numbers the rows."""
    if table.ndim == 1:
        table = table.to_frame(table.name or "value")
    if any(table.index.names) or table.index.dtype.kind != "i":
        table = table.reset_index(allow_duplicates=True)

    def values(column: "pd.Series") -> object:
        if column.dtype.kind in "fiub" and not hasattr(column.dtype, "na_value"):
            return column.to_numpy()
        # pandas marks missing text with NaN, which must not become the text `NaN`.
        cells = column.astype(object).where(column.notna(), None).tolist()
        return [cell if isinstance(cell, int | float | None) else str(cell) for cell in cells]

    columns: dict[str, object] = {}
    for label, column in table.items():
        levels = label if isinstance(label, tuple) else (label,)
        name = " ".join(map(str, levels)).strip()
        # Unlike Polars, pandas lets two columns share a name.
        while name in columns:
            name += "_"
        columns[name] = values(column)
    return pl.DataFrame(columns, strict=False).cast({pl.Null: pl.String})
