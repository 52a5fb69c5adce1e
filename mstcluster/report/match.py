"""How the clusters moved from those of a matched model."""

from mstcluster.model.numbering import Match, Move, in_words
from mstcluster.report.labelled import MOST_CLUSTERS
from mstcluster.report.value import Block, Facts, Grid, Report
from mstcluster.wording import listed


def match_section(match: Match) -> Report:
    moves = [
        {"cluster": move.cluster, "deviations": move.deviations, "columns": _changes(move)}
        for move in match.moves
    ]
    moved = dict(sorted((move.cluster, move.length) for move in match.moves))
    data = {"moved": moved, "moves": moves, "new": match.new, "gone": match.gone}
    shown = match.moves[:MOST_CLUSTERS]
    rows = [[str(move.cluster), f"{move.deviations:.2f}", in_words(move)] for move in shown]
    note = "Moves are in standard deviations."
    if any(change.treated for move in match.moves for change in move.changes):
        note += " The center of a capped or log-scaled column is not its mean."
    blocks: list[Block] = [Grid(["cluster", "moved", "where its center went"], rows, [2], note)]
    if match.new or match.gone:
        new, gone = (listed(list(map(str, numbers))) for numbers in (match.new, match.gone))
        blocks.append(Facts([("New", new), ("Gone", gone)]))
    return Report({"match": data}, blocks)


def _changes(move: Move) -> list[dict[str, object]]:
    return [{"column": c.column, "before": c.before, "after": c.after} for c in move.changes]
