"""A file's bytes, unpacked, provided that they fit in memory."""

import io
import lzma
import re
import zipfile
from typing import IO

import pyarrow as pa

from mstcluster.errors import UserError, option
from mstcluster.resources import require_memory
from mstcluster.tables.files import File, failing_as
from mstcluster.wording import listed

PACKINGS = {  # by the bytes that they start with
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "xz": rb"\xfd7zXZ",
    "zip": rb"PK\x03\x04",
    "workbook": rb"\xd0\xcf\x11\xe0",  # .xls, which is recognised only to be refused
}
FOREIGN_FORMATS = {
    "SPSS": rb"\$FL[23]@\(#\)",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "R": rb"(RD[AX][23]\n)?X\n\x00\x00\x00[\x02\x03]",
    "Feather": rb"ARROW1\x00\x00",
    "SQLite": rb"SQLite format 3\x00",
}
WORKING_COPIES = 3  # of a file's bytes: its cells, its numbers and the points
READ_BYTES = 1 << 24


def read_contents(file: File) -> bytes:
    """Read a file and unpack it. It is not memory-mapped, or truncating it would crash us."""
    require_room(file.size or 0, file.name, copies=2)  # its bytes and its cells
    with file.open() as opened, failing_as(file.name):
        contents = _drain(opened, file.name) if file.is_stream else opened.read()
    if packing := packing_of(contents):
        contents = _unpacked(packing, contents, file.name)
    for maker, magic in FOREIGN_FORMATS.items():
        if re.match(magic, contents):
            raise UserError(
                f"{file.name} is in the format of {maker}. Export it as CSV or Parquet."
            )
    return contents


def packing_of(start: bytes) -> str | None:
    return next((packing for packing, magic in PACKINGS.items() if re.match(magic, start)), None)


def require_room(size: int, name: str, copies: float = WORKING_COPIES) -> None:
    fix = f"Use {option('engine', 'dask')}, on plain CSV or Parquet, which works a part at a time."
    require_memory(size * copies, name, fix)


def _drain(stream: IO[bytes], name: str) -> bytes:
    held = io.BytesIO()
    while block := stream.read(READ_BYTES):
        held.write(block)
        require_room(held.tell(), name)
    return held.getvalue()


def _unpacked(packing: str, contents: bytes, name: str) -> bytes:
    try:
        return _drain(_unpacking(packing, pa.BufferReader(contents), name), name)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each format has errors of its own
        raise UserError(f"Cannot unpack {name}: {error}. Get a whole copy of it.") from error


def _unpacking(packing: str, stream: IO[bytes], name: str) -> IO[bytes]:
    if packing == "workbook":
        raise _workbook(name)
    if packing == "zip":
        return _only_member(zipfile.ZipFile(stream), name)
    return lzma.open(stream) if packing == "xz" else pa.CompressedInputStream(stream, packing)


def _only_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    names = archive.namelist()
    if "[Content_Types].xml" in names or "content.xml" in names:  # .xlsx and .ods are zip files
        raise _workbook(name)
    files = [n for n in names if not re.search(r"^__MACOSX|(/|\.DS_Store)\Z", n)]
    if len(files) != 1:
        raise UserError(
            f"{name} holds {len(files)} files ({listed(files, 4)}). Unpack the one to use."
        )
    require_room(archive.getinfo(files[0]).file_size, name)
    return archive.open(files[0])


def _workbook(name: str) -> UserError:
    return UserError(f"{name} is an Excel or other spreadsheet workbook. Save the sheet as CSV.")
