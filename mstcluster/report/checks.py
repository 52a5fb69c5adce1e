"""Checks as a table, with the cause under each one that failed."""

from collections.abc import Callable
from typing import Any

from rich.console import Console

from mstcluster.errors import listed
from mstcluster.report.terminal import grid, plain, show, show_facts
from mstcluster.workflows.gates import Check


def show_checks(
    console: Console, checks: list[Check], spell: Callable[[float | None], str]
) -> None:
    table = grid(["check", "value", "limit", "result"], left=[0, 3])
    for check in checks:
        limit = f"{'at least' if check.is_minimum else 'at most'} {spell(check.limit)}"
        result = plain("passed", "green") if check.passed else plain("FAILED", "bold red")
        table.add_row(check.name, spell(check.value), limit, result)
    show(console, table)
    for check in checks:
        if not check.passed:
            detail = check.detail or (
                "It cannot be computed." if check.value is None else "It is past its limit."
            )
            examples = ", ".join(map(str, check.rows)) + " (counted from 0)" * bool(check.rows)
            show_facts(
                console,
                [(check.name, detail), ("columns", listed(check.columns)), ("rows", examples)],
            )


def checks_json(checks: list[Check]) -> dict[str, Any]:
    keys = "name", "value", "limit", "passed", "detail", "columns", "rows"
    return {
        "passed": all(check.passed for check in checks),
        "checks": [{key: getattr(check, key) for key in keys} for check in checks],
    }
