"""Reads Parquet files, checking their size first, since one stored value may stand for any number of cells."""

from pathlib import Path
from typing import Any

from judgebench.data.tables.rows import MAX_FILE_BYTES, check_unpacked
from judgebench.errors import InputError
from judgebench.messages import worded

_BATCH_ROWS = 65_536


def parquet_records(path: Path, content: bytes) -> list[dict[str, Any]]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)) as file:
            _check_size(path, content, file.metadata)
            table = file.read([name for name in file.schema_arrow.names if not name.startswith("__index")])
            return [{name: without_fillers(cell) for name, cell in row.items()} for row in table.to_pylist()]
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(worded("parquet_unreadable", path=path, error=error)) from None


def without_fillers(value: Any) -> Any:
    """Drops the nulls with which Arrow gives each object the keys of all the others. A message keeps its `content`."""
    if isinstance(value, dict):
        is_message = value.get("role") is not None
        return {
            key: without_fillers(part)
            for key, part in value.items()
            if part is not None or (is_message and key in ("content", "tool_calls"))
        }
    return [*map(without_fillers, value)] if isinstance(value, list) else value


def _check_size(path: Path, content: bytes, metadata: Any) -> None:
    import pyarrow.parquet

    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    columns = [metadata.schema.column(index) for index in range(metadata.num_columns)]
    chunks = [(column, group.column(index)) for group in groups for index, column in enumerate(columns)]
    check_unpacked(
        path,
        size=sum(max(chunk.total_uncompressed_size, chunk.num_values * column.length) for column, chunk in chunks),
        cells=sum(chunk.num_values for _, chunk in chunks),
        rows=metadata.num_rows,
    )
    # Texts are read as a dictionary and its indexes. The delta encodings do not allow that, so they come in batches
    # that are small even if every text is as long as its whole column.
    texts = [chunk for column, chunk in chunks if column.physical_type == "BYTE_ARRAY"]
    delta = [chunk for chunk in texts if any(name.startswith("DELTA") for name in chunk.encodings)]
    coded = {chunk.path_in_schema for chunk in texts} - {chunk.path_in_schema for chunk in delta}
    longest = max((chunk.total_uncompressed_size for chunk in delta), default=1)
    rows, size = min(_BATCH_ROWS, MAX_FILE_BYTES // 10 // longest + 1), 0
    source = pyarrow.BufferReader(content)
    with pyarrow.parquet.ParquetFile(source, read_dictionary=list(coded), arrow_extensions_enabled=False) as file:
        for group in range(len(groups)):
            for batch in file.iter_batches(rows, [group]):
                size += sum(map(_unpacked_size, batch.columns))
                check_unpacked(path, size=size)


def _unpacked_size(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(array.type):
        return compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if types.is_struct(array.type):
        return sum(map(_unpacked_size, array.flatten()))
    return _unpacked_size(array.values) if types.is_nested(array.type) else array.nbytes
