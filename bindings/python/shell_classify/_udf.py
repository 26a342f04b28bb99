"""The function that DuckDB and Spark call on each batch."""

from collections.abc import Sequence

import pyarrow as pa

from ._arrow import Field
from ._native import Scorer
from ._options import Options, encode


class BatchFunction:
    """It can be pickled, and is built once in each process that it reaches."""

    def __init__(self, fields: Sequence[Field], options: Options) -> None:
        self.__setstate__((encode(options), fields))

    def __getstate__(self) -> tuple[str, Sequence[Field]]:
        return self._arguments

    def __setstate__(self, arguments: tuple[str, Sequence[Field]]) -> None:
        self._arguments = arguments
        self._scorer = Scorer(*arguments)

    def structs(self, commands: pa.Array) -> pa.StructArray:
        # The engine already keeps every core busy.
        table = pa.table(self._scorer.score(commands, 1))
        columns = [column.combine_chunks() for column in table.columns]
        return pa.StructArray.from_arrays(columns, names=table.column_names)
