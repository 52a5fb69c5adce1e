"""A fit's steps as a query: the table's own columns, then the added ones."""

from sqlglot import exp

from mstcluster.describe.names import spelled_names
from mstcluster.model.model import GroupModel
from mstcluster.model.sql.cells import SOURCE, Cells
from mstcluster.model.sql.dialects import DIALECTS
from mstcluster.model.sql.steps import NUMBER, PREFIX, steps_of
from mstcluster.model.sql.terms import Term, case

# A view cannot have two columns of one name, and PostgreSQL cannot leave one out. So a row gets the
# new values in any columns that it has for them, and the natural join appends the rest. A bare name
# finds the table's column before `absent`'s, so for most tables `mst_has_labels` is a constant and
# the planner reduces all this to a plain SELECT, which keeps the table's indexes.
REPLACING = f"""
SELECT labelled.*
FROM (
  SELECT found.* FROM (SELECT {{absent}}) AS absent, LATERAL (SELECT :found) AS found
) AS numbered,
LATERAL (SELECT :added) AS added,
LATERAL (
  SELECT * FROM (
    SELECT (
      CASE WHEN mst_has_labels THEN JSONB_POPULATE_RECORD({SOURCE}, TO_JSONB(added.*))
      ELSE {SOURCE} END
    ).*
  ) AS own
  NATURAL LEFT JOIN LATERAL (SELECT {{names}}) AS appended
) AS labelled
"""
ABSENT = "mst_absent"


def labelled(rows: exp.Select, model: GroupModel, cells: Cells, label: str) -> exp.Select:
    """Select the rows and their labels. `rows` has a FROM, perhaps a WHERE, and no columns yet."""
    rules, steps = DIALECTS[cells.dialect], steps_of(model, cells)
    helpers = [name for step in steps for name in step]
    if len(helpers) > rules.most_columns:
        raise cells.refusal(f"the {len(helpers):,} columns that this model needs on the way")
    if not rules.has_star_except:
        return with_number(rows, _as_subquery(steps), model, cells, label)
    query = rows.select(_own_columns(), *_aliased(steps[0]))
    for index, step in enumerate(steps[1:], 1):
        query = _select_from(query, f"step{index}", "*", *_aliased(step))
    own = exp.Star(except_=list(map(exp.column, helpers)))
    return _select_from(query, "numbered", own, *_added(exp.column(NUMBER), model, cells, label))


def _as_subquery(steps: list[dict[str, Term]]) -> Term:
    """Chain the steps in a WITH, because SQLite's parser overflows on a dozen nested SELECTs."""
    names = [f"{PREFIX}step{index}" for index in range(1, len(steps) + 1)]
    query = exp.select(NUMBER).from_(names[-1])
    for name, earlier, step in zip(names, [None, *names], steps, strict=False):
        part = exp.select("*").from_(earlier) if earlier else exp.Select()
        # Without the limit, the planner copies each step into every use of it.
        part = part.select(*_aliased(step), copy=False).limit(1, copy=False).offset(0, copy=False)
        query = query.with_(name, as_=part, copy=False)
    return query.subquery(copy=False)


def with_number(
    rows: exp.Select, number: Term, model: GroupModel, cells: Cells, label: str
) -> exp.Select:
    """Add columns to the rows, given one expression for their cluster's number."""
    if cells.dialect != "postgres":
        return rows.select(_own_columns(), *_added(number, model, cells, label))
    added = _added(exp.column(NUMBER), model, cells, label)
    names = [column.args["alias"].sql("postgres") for column in added]
    has_labels = " OR ".join(f"CAST({name} AS TEXT) IS DISTINCT FROM '{ABSENT}'" for name in names)
    found = rows.select(SOURCE, f"({has_labels}) AS mst_has_labels", dialect="postgres")
    parts = {
        "found": found.select(exp.alias_(number, NUMBER, copy=False), copy=False),
        "added": exp.select(*added, copy=False).offset(0),  # or each column repeats the steps
    }
    absent = ", ".join(f"'{ABSENT}' AS {name}" for name in names)
    text = REPLACING.format(absent=absent, names=", ".join(names))
    query: Term = exp.maybe_parse(text, dialect="postgres")
    for slot in list(query.find_all(exp.Placeholder)):
        slot.parent.replace(parts[slot.name])
    return query


def _added(number: Term, model: GroupModel, cells: Cells, label: str) -> list[Term]:
    columns = {label: number}
    if model.names:
        pairs = zip(model.numbers.tolist(), spelled_names(model.numbers, model.names), strict=True)
        names = [(exp.Literal.number(n), cells.literal(name)) for n, name in sorted(pairs)]
        columns[f"{label}_name"] = case(names, of=number.copy())
    return [exp.alias_(term, cells.identifier(name), copy=False) for name, term in columns.items()]


def _own_columns() -> Term:
    return exp.column(exp.Star(), SOURCE)


def _aliased(step: dict[str, Term]) -> list[Term]:
    return [exp.alias_(term, name, copy=False) for name, term in step.items()]


def _select_from(query: exp.Select, alias: str, *columns: Term) -> exp.Select:
    return exp.select(*columns, copy=False).from_(query.subquery(alias, copy=False), copy=False)
