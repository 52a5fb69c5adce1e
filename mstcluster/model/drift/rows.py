"""The checks on rows as a whole: gaps, copies, and how many there are."""

from dataclasses import replace

from mstcluster.data.prepare import Prepared
from mstcluster.model.checks import Check
from mstcluster.model.copies import UniqueRowShares, unique_row_shares
from mstcluster.model.drift.allowance import Allowance
from mstcluster.model.model import GroupModel
from mstcluster.settings.results import Limits
from mstcluster.wording import counted, percent, quoted

# These were tuned as allowance.py says.
MORE_MISSING = 0.05, 0.2  # of the rows, beyond the baseline's share: for a whole file and a slice
MORE_COPIES = 0.1  # of the rows that had no copy


def missing(
    prepared: Prepared, model: GroupModel, allowance: Allowance, limit: float | None
) -> Check:
    """Check the gaps of whole rows, and then of each feature, which shows one that was emptied."""
    gaps, rows, names = prepared.gaps, prepared.source.survey.rows, model.recipe.names
    each = replace(allowance, tests=allowance.tests * len(names))

    def judged(count: int, usual: float, room: Allowance, what: str, columns: list[str]) -> Check:
        widest = min(max(usual + room.between(*MORE_MISSING), room.share_beyond(usual)), 1)
        detail = f"{count:,} of {rows:,} rows have {what}; in the baseline {percent(usual)} did."
        return Check("missing", count / rows, widest if limit is None else limit, detail, columns)

    gappiest = [name for count, name in sorted(zip(-gaps.by_feature, names, strict=True)) if count]
    by_row = judged(gaps.rows, model.missing_share, allowance, "a missing value", gappiest[:5])
    by_feature = [
        judged(int(count), usual, each, f"no {quoted(name)}", [name])
        for name, count, usual in zip(names, gaps.by_feature, model.missing_by_feature, strict=True)
    ]
    failed = sorted((c for c in by_feature if not c.passed), key=lambda c: c.limit - (c.value or 0))
    if not by_row.passed or not failed:
        return replace(by_row, rows=list(gaps.examples)).explained_if_failed()
    return replace(failed[0], columns=[check.columns[0] for check in failed[:5]])


def duplicates(
    prepared: Prepared, then: UniqueRowShares, allowance: Allowance, limit: float | None
) -> Check:
    """Check the share of rows with a copy. The limit allows for more rows meeting by chance."""
    now, examples = unique_row_shares(prepared)
    is_whole = now.columns >= then.columns  # with fewer columns, more rows are alike
    before, single = (s.in_all_columns if is_whole else s.in_features for s in (then, now))
    if limit is None:
        growth = max(allowance.rows / allowance.baseline_rows, 1)
        pairs = Allowance(allowance.rows / 2, allowance.baseline_rows / 2, allowance.tests)
        expected = (1 - pairs.share_beyond(1 - before)) ** growth
        limit = 1 - expected * (1 - MORE_COPIES)
    detail = (
        f"{percent(1 - single)} of the rows have a copy{'' if is_whole else ' in the features'}; "
        f"in the baseline {percent(1 - before)} did."
    )
    return Check("duplicates", 1 - single, limit, detail, rows=examples[not is_whole])


def row_count(rows: int, limits: Limits) -> list[Check]:
    """Check the number of rows against whichever given bound is nearer to failing."""
    least, most = limits.min_rows, limits.max_rows
    is_minimum = most is None or (least is not None and rows - least < most - rows)
    if (limit := least if is_minimum else most) is None:
        return []
    detail = f"The input has {counted(rows, 'row')}."
    check = Check("rows", rows, limit, detail, is_minimum=is_minimum, is_share=False)
    return [check.explained_if_failed()]


def new_groups(unknown: int, rows: int, example: str, usual: float) -> Check:
    detail = f"{unknown:,} of {rows:,} rows are in groups that the model lacks, such as {example}."
    limit = min(usual + MORE_MISSING[0], 1)
    return Check("groups", unknown / rows, limit, detail).explained_if_failed()
