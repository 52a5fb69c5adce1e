"""A model as one SELECT that labels a table's rows as `predict` would."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import sqlglot
from sqlglot import exp

from mstcluster import watch
from mstcluster.data.groups import Key, key_levels
from mstcluster.features.levels import Vocabulary, marks_among
from mstcluster.model.model import SavedModel
from mstcluster.model.sql.cells import SOURCE, Cells
from mstcluster.model.sql.dialects import DIALECTS
from mstcluster.model.sql.query import labelled, with_number
from mstcluster.model.sql.terms import Term, case
from mstcluster.settings.inputs import Reading
from mstcluster.wording import quoted

MOST_TERMS = 200_000  # clusters times values
MOST_GROUPS = 400  # SQLite joins at most 500 SELECTs


def select(
    saved: SavedModel, table: str, dialect: str, label: str, quoted_columns: bool | None
) -> str:
    rules, fits = DIALECTS[dialect], saved.members
    if quoted_columns is None:
        quoted_columns = rules.quoted_columns
    cells = Cells(dialect, Reading(na=saved.na), quoted_columns, _binary_features(saved))
    if (terms := sum(fit.centers.size for fit in fits.values())) > MOST_TERMS:
        raise cells.refusal(f"a model of {terms:,} numbers, over the limit of {MOST_TERMS:,}")
    if len(fits) > MOST_GROUPS:
        raise cells.refusal(f"{len(fits):,} groups, over the limit of {MOST_GROUPS}")
    for feature in saved.first.recipe.features:
        if feature.kind == "number" and feature.unit:
            watch.warn(
                f"{quoted(feature.name)} was read in {feature.unit}. "
                "The table must hold the bare numbers."
            )
    if any(fit.names for fit in fits.values()):  # every group must give the same columns
        fits = {
            key: replace(f, names=f.names or [None] * len(f.numbers)) for key, f in fits.items()
        }
        saved = replace(saved, members=fits)
    rows = exp.Select().from_(exp.alias_(_table(table, dialect), SOURCE, table=True))
    if not saved.by:
        query: exp.Query = labelled(rows, saved.first, cells, label)
    else:
        tests = _group_tests(saved, cells)
        is_known = case([(test, exp.Literal.number(1)) for test in tests.values()])
        others = rows.where(is_known.is_(exp.null()))
        parts: list[Term] = [labelled(rows.where(tests[k]), fits[k], cells, label) for k in fits]
        parts.append(with_number(others, exp.cast(exp.null(), "int"), saved.first, cells, label))
        both = reduce(lambda a, b: exp.union(a, b, distinct=False, copy=False), parts)
        query = exp.select("*").from_(both.subquery("labelled", copy=False), copy=False)
    strict = sqlglot.ErrorLevel.RAISE
    text = query.sql(dialect, pretty=True, comments=False, copy=False, unsupported_level=strict)
    if len(text) > rules.most_characters:
        raise cells.refusal(f"a query of {len(text):,} characters")
    if len(text) > rules.most_in_a_view:
        watch.warn(
            f"The query has {len(text):,} characters, and a view holds {rules.most_in_a_view:,}. "
            "Make a table of it, or fit fewer clusters or features."
        )
    return text


def _group_tests(saved: SavedModel, cells: Cells) -> dict[Key, Term]:
    tests: dict[Key, list[Term]] = {key: [] for key in saved.members}
    for column, name in enumerate(saved.by):
        levels = key_levels(saved.members, column)
        known = Vocabulary(levels, cells.reading.missing_texts, marks_among(levels))
        for key, terms in tests.items():
            index = known.index_of(key[column] or "")
            terms.append(cells.index(name, known, only=index).eq(index))
    return {key: exp.and_(*terms, copy=False) for key, terms in tests.items()}


def _binary_features(saved: SavedModel) -> frozenset[str]:
    """Return the features that held only 0 and 1, in every group that had a value for them."""
    seen = [item for fit in saved.members.values() for item in (fit.distributions or {}).items()]
    others = {name for name, d in seen if not (d.is_whole and 0 <= d.low <= d.high <= 1)}
    return frozenset(name for name, _ in seen if name not in others)


def _table(name: str, dialect: str) -> exp.Table:
    """Parse a table's name, in which dots separate the parts. Any odd name is taken whole."""
    table: Term = exp.table_(name, quoted=True)
    with suppress(sqlglot.errors.SqlglotError):
        parsed = exp.to_table(name, dialect=dialect)
        is_plain = all(isinstance(node, exp.Table | exp.Identifier) for node in parsed.walk())
        if is_plain and not re.search(r"[;*]|--", name):
            table = parsed
    for part in table.parts:
        if not part.quoted:  # it may be a keyword, such as order or user
            part.replace(exp.to_identifier(DIALECTS[dialect].stored(part.name), quoted=True))
    return table
