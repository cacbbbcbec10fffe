"""The types in the public signatures."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

import polars as pl
from numpy.typing import ArrayLike

from clfeval.analyses.selection import Label
from clfeval.analyses.thresholds.choice import ThresholdChoice

if TYPE_CHECKING:
    import pandas as pd
    from narwhals.typing import IntoFrame

AnyPath: TypeAlias = str | os.PathLike[str]
# pandas if pandas went in, and otherwise Polars.
DataFrame: TypeAlias = "pl.DataFrame | pd.DataFrame"
Data: TypeAlias = "AnyPath | IntoFrame | Mapping[str, ArrayLike]"
# Names of columns, or their values.
Columns: TypeAlias = str | Sequence[str] | ArrayLike
NamedColumns: TypeAlias = Columns | Mapping[str, Columns]
Threshold: TypeAlias = (
    float | str | Sequence[float] | Mapping[Label, "Threshold"] | ThresholdChoice | None
)
