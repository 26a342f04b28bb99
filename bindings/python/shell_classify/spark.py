"""Verdicts as a Spark column. Every executor needs this package installed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa
from pyspark.sql import Column
from pyspark.sql.functions import arrow_udf  # type: ignore[attr-defined]  # Its stubs omit it.
from pyspark.sql.types import StringType, StructField, StructType

from ._arrow import DEFAULT_FIELDS, Field
from ._options import Options
from ._udf import BatchFunction

if TYPE_CHECKING:
    from typing_extensions import Unpack


def classify(
    commands: str | Column,
    *,
    fields: Sequence[Field] = DEFAULT_FIELDS,
    **options: Unpack[Options],
) -> Column:
    """A struct column named `verdict`. Bad options raise here, before any job starts."""
    function = BatchFunction(fields, options)

    def shell_classify(batch: pa.Array) -> pa.Array:
        return function.structs(batch)

    struct = StructType([StructField(field, StringType()) for field in fields])
    verdicts: Column = arrow_udf(shell_classify, struct)(commands)
    return verdicts.alias("verdict")
