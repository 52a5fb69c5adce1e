"""Arrow tables out, as Parquet or as text in a given dialect."""

import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from mstcluster import watch
from mstcluster.errors import UserError
from mstcluster.tables.arrow_types import as_strings, is_text
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.formats import PARQUET_PACKINGS, TABBED_SUFFIXES, Format, format_of
from mstcluster.tables.table import unique_names
from mstcluster.tables.text import as_text, contains_any, utf8_of
from mstcluster.threads import spans, stream_in_threads
from mstcluster.wording import printable

CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
GROUP_ROWS, GROUP_BYTES = 1 << 19, 1 << 24  # of a row group, and of one column in it
BATCH_BYTES = 1 << 22
FORMULA = r"^\s*(?:[=@]|[-+][\d.,]*[^\d.,])"


def adapted(dialect: Dialect, form: Format, input_name: str) -> Dialect:
    """Return the input's dialect, unless the two file names ask for a change of separator."""
    if form.suffix in TABBED_SUFFIXES:
        return replace(dialect, delimiter="\t", spaced=False)
    if form.suffix == ".csv" and format_of(input_name).suffix in TABBED_SUFFIXES:
        return replace(dialect, delimiter=",", spaced=False)
    return dialect


def write_table(
    cells: pa.Table, file: IO[bytes], form: Format, dialect: Dialect, codec: str | None = None
) -> None:
    """Write a table as text in the `dialect`, or as Parquet with the `codec`."""
    if form.is_parquet:
        _write_parquet(cells, file, PARQUET_PACKINGS.get(form.packing, codec))
    else:
        with _packing(file, form) as stream:
            _write_text(cells, stream, dialect)


def without_formulas(cells: pa.Table) -> pa.Table:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    guard = partial(pc.replace_substring_regex, pattern=FORMULA, replacement=r"'\0")
    columns = [guard(as_strings(c)) if is_text(c.type) else c for c in cells.columns]
    return pa.table(columns, names=cells.column_names)


class _KeptOpen:
    """A stream that stays open when Arrow closes it, since the caller owns it."""

    closed = False

    def __init__(self, file: IO[bytes]) -> None:
        self.write, self.flush, self.close = file.write, file.flush, file.flush


@contextmanager
def _packing(file: IO[bytes], form: Format) -> Iterator[Any]:
    if form.packing == ".zip":
        # It is dated 1980, so every run writes the same bytes.
        member = zipfile.ZipInfo(printable(form.stem) + (form.suffix or ".csv"))
        member.compress_type = zipfile.ZIP_DEFLATED
        with (
            zipfile.ZipFile(file, "w") as archive,
            archive.open(member, "w", force_zip64=True) as inner,
        ):
            yield inner
    elif form.packing == ".xz":
        with lzma.open(file, "wb") as stream:
            yield stream
    elif form.packing:
        with pa.CompressedOutputStream(_KeptOpen(file), CODECS[form.packing]) as stream:
            yield stream
    else:
        yield file


def _write_parquet(cells: pa.Table, stream: IO[bytes], codec: str | None) -> None:
    import pyarrow.parquet as pq

    if len(set(cells.column_names)) < cells.num_columns or "" in cells.column_names:
        cells = cells.rename_columns(unique_names(cells.schema))
    # Measurements rarely repeat or compress, and trying takes most of the time.
    varied = {name for name in cells.column_names if _is_varied(cells[name])}
    rest = [name for name in cells.column_names if name not in varied]
    codecs = dict.fromkeys(rest, "snappy") | dict.fromkeys(varied, "none")
    is_flat = not any(pa.types.is_nested(kind) for kind in cells.schema.types)
    sink = pa.PythonFile(_KeptOpen(stream), mode="w")
    with pq.ParquetWriter(
        sink,
        cells.schema,
        use_dictionary=rest,
        compression=codec or (codecs if is_flat else "snappy"),
    ) as writer:
        widest = max((column.nbytes for column in cells.columns), default=0)
        rows = min(GROUP_ROWS, cells.num_rows * GROUP_BYTES // max(widest, 1))
        for span in watch.track(spans(cells.num_rows, rows), "Writing"):
            writer.write_table(cells[span])


def _is_varied(column: pa.ChunkedArray) -> bool:
    probe = column[:2000]
    return column.type in (pa.float32(), pa.float64()) and len(pc.unique(probe)) > 0.99 * 2000


def _write_text(cells: pa.Table, stream: IO[bytes], dialect: Dialect) -> None:
    def encoded(rows: pa.Table) -> bytes | memoryview:
        fields = [_field_text(column, dialect) for column in rows.columns]
        fields[-1] = pc.binary_join_element_wise(fields[-1], "", dialect.newline)
        lines = pc.binary_join_element_wise(*fields, dialect.delimiter).combine_chunks()
        text = utf8_of(lines)
        is_utf8 = dialect.encoding in ("ascii", "utf-8")
        return text if is_utf8 else _recoded(str(text, "utf-8"), dialect)

    stream.write(dialect.bom)
    if dialect.announced:
        stream.write(_recoded(f"sep={dialect.delimiter}{dialect.newline}", dialect))
    if dialect.header:
        header = pa.chunked_array([[name or None for name in cells.column_names]], pa.string())
        names = _field_text(header, dialect)
        stream.write(_recoded(dialect.delimiter.join(names.to_pylist()) + dialect.newline, dialect))
    rows = max(BATCH_BYTES, cells.num_columns << 15) * cells.num_rows // max(cells.nbytes, 1)
    batches = [cells[span] for span in spans(cells.num_rows, rows)]
    for text in watch.track(stream_in_threads(encoded, batches), "Writing", len(batches)):
        stream.write(text)


def _field_text(column: pa.ChunkedArray, dialect: Dialect) -> pa.ChunkedArray:
    """Write a column's fields, quoted only if needed. Empty text is, to tell it from a gap."""
    text = as_text(column, dialect.decimal)
    special = f'"\r\n{dialect.delimiter}' + ("\t" if dialect.spaced else "")
    if dialect.spaced:
        text = text.fill_null("")
    if contains_any(text, special) or pc.min(pc.binary_length(text)).as_py() == 0:
        if dialect.backslash:
            escaped = pc.replace_substring_regex(text, r'["\\]', r"\\\0")
        else:
            escaped = pc.replace_substring(text, '"', '""')
        quoted = pc.binary_join_element_wise('"', escaped, '"', "")
        needs_quotes = pc.match_substring_regex(text, f"[{re.escape(special)}]|^$")
        text = pc.if_else(needs_quotes, quoted, text)
    return text.fill_null("") if text.null_count else text


def _recoded(text: str, dialect: Dialect) -> bytes:
    try:
        return text.encode("utf-8" if dialect.encoding == "ascii" else dialect.encoding)
    except UnicodeEncodeError as error:
        raise UserError(
            f"'{text[error.start]}' cannot be written in the input's encoding, {dialect.encoding}. "
            "Use plainer column names, or write Parquet."
        ) from error
