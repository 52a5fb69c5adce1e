"""A source's bytes, unpacked, provided that they fit in memory."""

import io
import lzma
import mmap
import zipfile
from pathlib import Path
from typing import IO

import pyarrow as pa

from mstcluster.errors import UserError, option
from mstcluster.resources import require_memory
from mstcluster.tables.files import File
from mstcluster.wording import listed

Contents = bytes | mmap.mmap

CODECS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}
ZIP_MAGIC, XZ_MAGIC = b"PK\x03\x04", b"\xfd7zXZ"
WORKING_COPIES = 3  # of a file's bytes: its cells, its numbers and the points
TRIVIAL_BYTES = 1 << 24
READ_BYTES = 1 << 24


def read_contents(source: File) -> Contents:
    with source.open() as file:
        contents: Contents
        if source.is_stream or source.system or not Path(source.path).stat().st_size:
            contents = _drain(file, source.name)
        else:
            contents = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        packed = _unpacking(contents, source.name)
        return _drain(packed, source.name) if packed else contents
    except (OSError, EOFError, zipfile.BadZipFile, lzma.LZMAError, RuntimeError) as error:
        raise UserError(f"Cannot unpack {source.name}: {error}. Get a whole copy of it.") from error


def is_packed(start: bytes) -> bool:
    return start.startswith((*CODECS, ZIP_MAGIC, XZ_MAGIC))


def require_room(size: int, name: str, copies: float = WORKING_COPIES) -> None:
    fix = f"Use {option('engine', 'dask')}, on plain CSV or Parquet, which works a part at a time."
    require_memory(size * copies, name, fix)


def _drain(stream: IO[bytes], name: str) -> bytes:
    held = io.BytesIO()
    while block := stream.read(READ_BYTES):
        held.write(block)
        require_room(held.tell(), name)
    return held.getvalue()


def _unpacking(contents: Contents, name: str) -> IO[bytes] | None:
    start, stream = contents[:8], pa.BufferReader(pa.py_buffer(contents))
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise _workbook(name)
    if start.startswith(ZIP_MAGIC):
        return _only_member(zipfile.ZipFile(stream), name)
    if start.startswith(XZ_MAGIC):
        return lzma.open(stream)
    codec = next((codec for magic, codec in CODECS.items() if start.startswith(magic)), None)
    return pa.CompressedInputStream(stream, codec) if codec else None


def _only_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    names = archive.namelist()
    if "[Content_Types].xml" in names or "content.xml" in names:
        raise _workbook(name)
    files = [
        n for n in names if not n.endswith(("/", ".DS_Store")) and not n.startswith("__MACOSX")
    ]
    if len(files) != 1:
        raise UserError(
            f"{name} holds {len(files)} files ({listed(files, 4)}). Unpack the one to use."
        )
    require_room(archive.getinfo(files[0]).file_size, name)
    return archive.open(files[0])


def _workbook(name: str) -> UserError:
    return UserError(f"{name} is an Excel or other spreadsheet workbook. Save the sheet as CSV.")
