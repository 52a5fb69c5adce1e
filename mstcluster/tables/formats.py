"""What a file's name says about its format."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from mstcluster.errors import UserError

PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
TABBED_SUFFIXES = (".tsv", ".tab")
TEXT_SUFFIXES = (".csv", ".txt", ".dat", ".psv", *TABBED_SUFFIXES)
PACKED_SUFFIXES = (".gz", ".bz2", ".zst", ".xz", ".zip")
FOREIGN_SUFFIXES = re.compile(r"(?i)\.(xlsx?|ods|jsonl?|feather|arrow|orc|png)\Z")
PARQUET_PACKINGS = {".gz": "gzip", ".zst": "zstd"}  # codecs that Parquet applies inside the file


@dataclass(frozen=True)
class Format:
    """The parts of a file's name: `data.CSV.gz` is ("data", ".csv", ".gz"). Any may be empty."""

    stem: str
    suffix: str
    packing: str

    @property
    def is_parquet(self) -> bool:
        return self.suffix in PARQUET_SUFFIXES


def format_of(path: str) -> Format:
    name, found = PurePath(path).name, []
    for suffixes in (PACKED_SUFFIXES, PARQUET_SUFFIXES + TEXT_SUFFIXES):
        found.append(next((suffix for suffix in suffixes if name.lower().endswith(suffix)), ""))
        name = name[: len(name) - len(found[-1])]
    return Format(name, found[1], found[0])


def require_writable(form: Format, path: str) -> None:
    if FOREIGN_SUFFIXES.search(form.stem) and not form.suffix:
        raise UserError(
            f"Cannot write a table as '{path}'. End the name in .csv, .tsv or .parquet."
        )
    if form.is_parquet and form.packing not in ("", *PARQUET_PACKINGS):
        raise UserError(
            f"Nothing opens Parquet inside {form.packing}. "
            "End the name in .parquet, .parquet.gz or .parquet.zst."
        )


def picture_kind(path: str) -> str:
    kind = PurePath(path).suffix.lower()[1:]
    if kind not in ("png", "svg", "pdf"):
        raise UserError(f"Cannot draw a picture as '{path}'. End the name in .png, .svg or .pdf.")
    return kind
