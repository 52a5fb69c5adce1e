"""Checks as a table, with the cause under each one that failed."""

from typing import Any

from mstcluster.model.checks import Check
from mstcluster.report.value import Cell, Facts, Grid, Report, Toned
from mstcluster.wording import listed, number, percent

FIELDS = "name", "value", "limit", "passed", "detail", "columns", "rows"


def checks_section(checks: list[Check]) -> Report:
    if not checks:
        return Report()
    causes = [cause_of(check) for check in checks if not check.passed]
    data = {"passed": not causes, "checks": check_records(checks)}
    return Report(data, [checks_grid(checks), *causes])


def checks_grid(checks: list[Check]) -> Grid:
    rows: list[list[Cell]] = []
    for check in checks:
        limit = f"{'at least' if check.is_minimum else 'at most'} {_amount(check, check.limit)}"
        result = Toned("passed", "good") if check.passed else Toned("FAILED", "bad")
        rows.append([check.name, _amount(check, check.value), limit, result])
    return Grid(["check", "value", "limit", "result"], rows, [0, 3])


def cause_of(check: Check) -> Facts:
    plain = "It cannot be computed." if check.value is None else "It is past its limit."
    detail = check.detail or plain
    examples = f"{', '.join(map(str, check.rows))} (counted from 0)" if check.rows else ""
    return Facts([(check.name, detail), ("columns", listed(check.columns)), ("rows", examples)])


def check_records(checks: list[Check]) -> list[dict[str, Any]]:
    return [{name: getattr(check, name) for name in FIELDS} for check in checks]


def _amount(check: Check, value: float | None) -> str:
    return percent(value) if check.is_share else number(value, 3)
