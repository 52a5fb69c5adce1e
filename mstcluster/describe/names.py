"""The names of clusters, which users give, and of rows, which some tables have."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

import pyarrow.compute as pc

from mstcluster.arrays import Ints
from mstcluster.data.fetch import texts_at
from mstcluster.data.prepare import Prepared
from mstcluster.errors import UserError, option
from mstcluster.features.identifiers import is_identifier, is_sequence, names_things
from mstcluster.features.names import words_of
from mstcluster.features.times import LOOKS_LIKE_DATE
from mstcluster.settings.kinds import split_names
from mstcluster.tables.arrow_types import as_strings, is_text
from mstcluster.tables.table import Table
from mstcluster.wording import listed

NAME_LIKE = re.compile(r"(.*_)?(names?|title)|rownames?")
PROBED_ROWS, LONGEST_NAME = 1000, 60  # rules of thumb: enough to judge by, and no sentence


def cluster_names(
    given: Sequence[str], numbers: Ints, earlier: dict[int, str]
) -> list[str | None] | None:
    """Return each cluster's name, given now or kept from a model, or None if none has one."""
    names = split_names(given)
    if unknown := sorted(names.keys() - set(numbers.tolist())):
        raise UserError(
            f"{option('names')} names cluster {unknown[0]}, but the clusters are "
            f"{listed([str(number) for number in sorted(numbers)])}. Remove it."
        )
    found = list(map((earlier | names).get, numbers.tolist()))
    return found if any(found) else None


def spelled_names(numbers: Ints, names: list[str | None] | None) -> list[str]:
    """Return each cluster's name, or else its number, so that grouping by name drops no row."""
    return [name or str(number) for number, name in zip_longest(numbers, names or ())]


def row_names(prepared: Prepared, rows: Ints) -> list[str] | None:
    """Name these rows by a column of short, distinct texts, an identifier or a matrix's header."""
    left_out, source = prepared.left_out, prepared.source
    [texts] = source.tables.first_only().gather("Naming", partial(_naming, list(left_out)))
    texts.sort(key=lambda name: not NAME_LIKE.fullmatch(words_of(name)))
    if texts:
        return texts_at(source, texts[0], rows)
    if prepared.recipe.metric.is_matrix:
        has_header = not source.survey.is_array and getattr(source.survey.dialect, "header", True)
        return [prepared.recipe.names[row] for row in rows] if has_header else None
    contents = source.all_contents()
    identifiers = (name for name in left_out if names_things(name, contents[name]))
    # A mere count of the rows would only repeat `source_row`.
    if column := next(
        (n for n in identifiers if is_identifier(n, contents[n]) or not is_sequence(contents[n])),
        None,
    ):
        return [f"{column} {text}" for text in texts_at(source, column, rows)]
    return None


def _naming(names: list[str], table: Table) -> list[str]:
    return [name for name in names if is_text(table.column(name).type) and _are_names(table, name)]


def _are_names(table: Table, name: str) -> bool:
    cells = as_strings(table.column(name)[:PROBED_ROWS]).drop_null()
    if not len(cells) or len(pc.unique(cells)) < 0.8 * min(table.rows, PROBED_ROWS):
        return False
    is_short = pc.mean(pc.utf8_length(cells)).as_py() <= LONGEST_NAME
    is_wordy = pc.mean(pc.match_substring_regex(cells, r"\pL\pL")).as_py() > 0.5
    return is_short and is_wordy and not LOOKS_LIKE_DATE.match(cells[0].as_py())
