"""Small files that unpack past the limit are refused before they are unpacked."""

import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from judgebench.data.tables import rows
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError


def repeated(count):
    return pyarrow.DictionaryArray.from_arrays([0] * count, ["x" * 600_000])


@pytest.mark.parametrize(
    "nest",
    [
        lambda texts: texts,
        lambda texts: pyarrow.ListArray.from_arrays([0, len(texts)], texts),
        lambda texts: pyarrow.StructArray.from_arrays([texts], ["content"]),
    ],
)
def test_a_text_that_parquet_stores_once_counts_in_every_cell(tmp_path, nest):
    path = tmp_path / "a.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"answer": nest(repeated(1000))}), path, store_schema=False)
    assert path.stat().st_size < 100_000
    before = pyarrow.default_memory_pool().total_bytes_allocated()
    with pytest.raises(InputError, match="unpacks to more than the limit of 500 MB"):
        read_rows(path, FileSettings())
    assert pyarrow.default_memory_pool().total_bytes_allocated() - before < 50_000_000


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_other_encodings_are_read_and_measured(tmp_path, monkeypatch, encoding):
    path, table = tmp_path / "a.parquet", pyarrow.table({"answer": ["x" * 1000] * 100})
    pyarrow.parquet.write_table(table, path, use_dictionary=False, column_encoding=encoding)
    assert len(read_rows(path, FileSettings())) == 100
    monkeypatch.setattr(rows, "MAX_FILE_BYTES", 50_000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_rows(path, FileSettings())


def test_a_run_of_one_value_counts_in_every_row(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"id": pyarrow.repeat(True, 6_000_000)}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="5,000,000 rows"):
        read_rows(tmp_path / "a.parquet", FileSettings())


def test_a_workbooks_shared_text_counts_in_every_cell(tmp_path):
    openpyxl.Workbook().save(tmp_path / "empty.xlsx")
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    cells = '<row><c t="s"><v>0</v></c></row>' * 1000
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    with zipfile.ZipFile(tmp_path / "empty.xlsx") as empty, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as book:
        parts = {name: empty.read(name).decode() for name in empty.namelist()}
        parts["xl/worksheets/sheet1.xml"] = f"<worksheet {space}><sheetData>{cells}</sheetData></worksheet>"
        parts["xl/sharedStrings.xml"] = f"<sst {space}><si><t>{'x' * 600_000}</t></si></sst>"
        entry = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", entry)
        for name, text in parts.items():
            book.writestr(name, text)
    with pytest.raises(InputError, match="unpacks to more than the limit of 500 MB"):
        read_rows(tmp_path / "a.xlsx", FileSettings())
