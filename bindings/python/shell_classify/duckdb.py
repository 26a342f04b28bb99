"""Verdicts as a DuckDB function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import duckdb
from duckdb.func import PythonUDFType
from duckdb.sqltypes import VARCHAR

from ._arrow import DEFAULT_FIELDS, Field
from ._options import Options
from ._udf import BatchFunction

if TYPE_CHECKING:
    from typing_extensions import Unpack


def register(
    connection: duckdb.DuckDBPyConnection | None = None,
    name: str = "classify",
    *,
    fields: Sequence[Field] = DEFAULT_FIELDS,
    **options: Unpack[Options],
) -> duckdb.DuckDBPyConnection:
    """Adds a SQL function from VARCHAR to a struct, and returns the connection."""
    function = BatchFunction(fields, options)
    connection = connection or duckdb.default_connection()
    struct = connection.struct_type({field: VARCHAR for field in fields})
    return connection.create_function(
        name, function.structs, [VARCHAR], struct, type=PythonUDFType.ARROW
    )
