"""The numbers that clusters go by: largest first, or as in an earlier model."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.data.groups import Groups
from mstcluster.data.prepare import Prepared
from mstcluster.errors import UserError, option
from mstcluster.features.amounts import amount, share
from mstcluster.features.feature import logged_values, owners, value_names
from mstcluster.features.recipe import Recipe
from mstcluster.kernels.distances import Targets
from mstcluster.model.checks import Check
from mstcluster.model.model import GroupModel, SavedModel
from mstcluster.wording import listed, quoted

# The default limit of a center's move. Both are rules of thumb.
FAR_MOVE = 0.5  # of the rows' root mean square distance from their mean
LEAST_LIMIT = 1.5  # standard deviations


class Change(NamedTuple):
    column: str
    kind: str
    before: float  # in the input's units
    after: float
    treated: str  # such as "capped", which makes a center differ from the column's mean


@dataclass(frozen=True)
class Move:
    cluster: int
    length: float  # as the earlier model measures
    deviations: float  # the same, in the standard deviations of its typical feature
    changes: list[Change]  # the values that moved most


@dataclass(frozen=True)
class Match:
    moves: list[Move]  # farthest first
    new: list[int]
    gone: list[int]
    next_number: int


def require_comparable(groups: Groups[Prepared], earlier: SavedModel) -> None:
    if len(groups.by) != len(earlier.by):
        raise UserError(
            f"{option('match')} needs the model's groups, which are by "
            f"{listed(earlier.by) or 'nothing'}. "
            f"Leave out {option('by')}."
        )
    recipes = groups.first.recipe, earlier.first.recipe
    ours, theirs = ({(f.name, f.kind, f.size) for f in recipe.features} for recipe in recipes)
    if odd := sorted({quoted(name) for name, *_ in ours ^ theirs}):
        raise UserError(
            f"{option('match')} needs the model's features, but this run differs in {listed(odd)}. "
            f"Choose the same ones with {option('columns')} and {option('categorical')}."
        )


def match_numbers(
    centers: Floats, lacking: Flags | None, today: Recipe, by_size: Ints, earlier: GroupModel
) -> tuple[Ints, Match]:
    """Pair the centers with the earlier ones at the least total distance. No number is reused."""
    from scipy.optimize import linear_sum_assignment

    recipe = earlier.recipe
    aligned = _aligned(today.to_units(centers), today, recipe)
    points = recipe.from_units(aligned)
    if lacking is not None:
        aligned[_aligned(lacking, today, recipe) > 0] = np.nan
    # A center that was refilled from a row with gaps is off the sphere, where `points` now are.
    earlier = replace(earlier, centers=recipe.metric.project(earlier.centers))
    lengths = Targets(earlier.centers, recipe.metric).lengths_from(points)
    ours, theirs = linear_sum_assignment(lengths)
    numbers = np.full(len(centers), -1)
    numbers[ours] = earlier.numbers[theirs]
    unmatched = sorted(np.flatnonzero(numbers < 0), key=by_size.__getitem__)
    new = list(range(earlier.next_number, earlier.next_number + len(unmatched)))
    numbers[unmatched] = new
    treated = _treatments(today, recipe)
    moves = _moves(points[ours], aligned[ours], theirs, lengths[ours, theirs], earlier, treated)
    gone = sorted(set(earlier.numbers.tolist()) - {move.cluster for move in moves})
    return numbers, Match(moves, new, gone, earlier.next_number + len(new))


def usual_limit(earlier: GroupModel) -> float:
    """Return how many standard deviations a center may move by default."""
    return max(FAR_MOVE * math.sqrt(sum(f.size or 1 for f in earlier.recipe.features)), LEAST_LIMIT)


def earlier_centers(earlier: GroupModel, recipe: Recipe) -> Floats:
    """Return a matched model's centers as points under today's recipe."""
    values = earlier.recipe.to_units(earlier.centers)
    return recipe.from_units(_aligned(values, earlier.recipe, recipe))


def check_moves(match: Match, earlier: GroupModel, limit: float | None) -> Check:
    move, limit = match.moves[0], usual_limit(earlier) if limit is None else limit
    detail = f"Cluster {move.cluster} moved most: {in_words(move)}."
    columns = [change.column for change in move.changes]
    check = Check("move", move.deviations, limit, detail, columns, is_share=False)
    return check.explained_if_failed()


def in_words(move: Move) -> str:
    def spelled(change: Change) -> str:
        if change.kind == "category":
            return f"{change.column} from {share(change.before)} to {share(change.after)}"
        for digits in range(3, 13):
            before = amount(change.before, change.kind, digits)
            after = amount(change.after, change.kind, digits)
            if before != after:
                break
        return f"{change.treated} {change.column} from {before} to {after}".lstrip()

    return ", ".join(map(spelled, move.changes)) if move.deviations >= 0.005 else "no change"


def _treatments(ours: Recipe, theirs: Recipe) -> list[str]:
    def is_capped(recipe: Recipe) -> Flags:
        return np.isfinite(recipe.caps[0]) | np.isfinite(recipe.caps[1])

    capped = is_capped(theirs) | (_aligned(is_capped(ours)[None], ours, theirs)[0] > 0)
    logged = logged_values(theirs.features)
    return np.select([logged, capped], ["log-scaled", "capped"], "").tolist()


def _moves(
    points: Floats,
    values: Floats,
    indices: Ints,
    lengths: Floats,
    earlier: GroupModel,
    treated: list[str],
) -> list[Move]:
    recipe, centers = earlier.recipe, earlier.centers[indices]
    names, before = value_names(recipe.features), earlier.center_values[indices]
    kinds = [recipe.features[owner].kind for owner in owners(recipe.features)]
    dimensions = sum(feature.size or 1 for feature in recipe.features)
    unit = math.sqrt((earlier.spread.deviation**2).sum() / dimensions)
    steps = np.abs(points - centers)
    if not recipe.metric.is_geographic:
        steps[np.isnan(before) | np.isnan(values)] = 0  # what a cluster lacks cannot move
    deviations = np.linalg.norm(steps, axis=1) / (unit or 1)
    sizes = np.ones(before.shape) if recipe.metric.is_geographic else steps
    moves = []
    for n in np.lexsort([earlier.numbers[indices], -deviations]):
        changes = [
            Change(names[c], kinds[c], before[n, c], values[n, c], treated[c])
            for c in np.argsort(-sizes[n], kind="stable")[:3]
            if sizes[n, c] >= sizes[n].max() / 2
        ]
        moves.append(Move(int(earlier.numbers[indices[n]]), lengths[n], deviations[n], changes))
    return moves


def _aligned(values: Floats | Flags, ours: Recipe, theirs: Recipe) -> Floats:
    """Reorder values from our recipe to theirs. A level that only theirs has gets a zero."""
    by_name = dict(zip(value_names(ours.features), values.T, strict=True))
    absent = np.zeros(len(values))
    return np.array([by_name.get(name, absent) for name in value_names(theirs.features)]).T
