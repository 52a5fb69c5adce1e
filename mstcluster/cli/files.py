"""The files that a command is to write, and the names that they get by default."""

import re
from pathlib import Path, PurePath

from mstcluster.cli.options import Values
from mstcluster.errors import UserError, without_secrets
from mstcluster.settings.declare import Command, Content
from mstcluster.tables.formats import format_of, picture_kind
from mstcluster.tables.listing import Listing
from mstcluster.tables.staging import Destination, Outputs, input_suffix, is_stream


def reserve_all(
    outputs: Outputs, command: Command, values: Values, listing: Listing, uses_dask: bool
) -> dict[str, Destination]:
    """Check and reserve each output before any work is done. Return them by their options."""
    files: dict[str, Destination] = {}
    for output in command.outputs:
        name, content = values[output.name], output.content
        if content is Content.ROWS:
            name = name or _default_name(listing, "clustered", is_folder=uses_dask)
            files[output.name] = outputs.reserve_rows(name, listing, uses_dask)
        elif content is Content.SEEDS:
            files[output.name] = outputs.reserve_table(name or _default_name(listing, "seeds"))
        elif content is Content.CENTERS:
            if name := name or _beside(files["output"], "centers"):
                files[output.name] = outputs.reserve_table(name, renews=values["init_file"])
        elif content is Content.TABLE and name:
            files[output.name] = outputs.reserve_table(name)
        elif name:
            _require_suffix(name, content)
            renews = values["match"] if content is Content.MODEL else None
            files[output.name] = outputs.reserve(name, renews=renews)
    return files


def _require_suffix(name: str, content: Content) -> None:
    if content is Content.PLOT:
        picture_kind(name)
    is_html = PurePath(name).suffix.lower() in (".html", ".htm")
    if content is Content.PAGE and not (is_html or is_stream(name)):
        raise UserError(f"The report '{name}' would be a web page. End its name in .html.")


def _default_name(listing: Listing, role: str, is_folder: bool = False) -> str:
    """Return `NAME.ROLE.csv`, or standard output if the input is a stream and so has no name."""
    if listing.files[0].is_stream:
        return "-"
    return f"{_stem(listing.given)}.{role}{'' if is_folder else input_suffix(listing)}"


def _beside(rows: Destination, role: str) -> str | None:
    if rows.draft is None:
        return None
    stem = rows.form.stem.removesuffix(".clustered")
    return str(PurePath(rows.name).with_name(f"{stem}.{role}{rows.form.suffix}"))


def _stem(source: str) -> str:
    """Return a file's name without its suffixes, or for a glob the name of the nearest folder."""
    is_url = "://" in source
    path = PurePath(without_secrets(source).split("::")[0] if is_url else Path(source).absolute())
    while re.search(r"[*?[]", path.name) and not Path(path).exists():
        path = path.parent
    return format_of(path.name).stem.strip(":") or "data"
