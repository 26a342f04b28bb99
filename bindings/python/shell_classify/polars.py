"""Verdicts as a Polars expression."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from ._arrow import DEFAULT_FIELDS, Field
from ._native import Scorer
from ._options import Options, encode

if TYPE_CHECKING:
    from typing_extensions import Unpack


def classify(
    commands: str | pl.Expr,
    *,
    fields: Sequence[Field] = DEFAULT_FIELDS,
    threads: int | None = None,
    **options: Unpack[Options],
) -> pl.Expr:
    """A struct column named `verdict`, from a column's name or an expression."""
    scorer = Scorer(encode(options), fields)

    def score(batch: pl.Series) -> pl.Series:
        # Polars exports its Null type with a buffer that Arrow forbids.
        readable = batch.cast(pl.String) if batch.dtype == pl.Null else batch
        return pl.Series(scorer.score(readable, threads))

    column = pl.col(commands) if isinstance(commands, str) else commands
    struct = pl.Struct(dict.fromkeys(fields, pl.String))
    return column.map_batches(score, struct, is_elementwise=True).alias("verdict")
