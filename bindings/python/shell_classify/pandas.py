"""Verdicts as a pandas data frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from ._arrow import DEFAULT_FIELDS, Field, classify_arrow
from ._options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack


def classify(
    commands: pd.Series,
    *,
    fields: Sequence[Field] = DEFAULT_FIELDS,
    threads: int | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """A frame of verdicts with the same index as the commands."""
    if not isinstance(commands, pd.Series):
        raise TypeError(f"expected a Series of commands, not {type(commands).__name__}")
    try:
        column = pa.array(commands)
    except UnicodeEncodeError:
        # One lone surrogate must not cost the other rows their verdicts.
        column = pa.array(commands.str.encode("utf-8", "surrogatepass"))
    verdicts = classify_arrow(column, fields=fields, threads=threads, **options)
    return pa.table(verdicts).to_pandas().set_axis(commands.index)
