"""The two forms in which rows reach a table."""

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pyarrow as pa

Row = dict[str, Any]
SomeRows: TypeAlias = "list[Row] | pa.Table"
