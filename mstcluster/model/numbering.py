"""The numbers that clusters go by: largest first, or as in an earlier model."""

from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.errors import UserError, option
from mstcluster.features.feature import value_names
from mstcluster.features.preparation import Preparation
from mstcluster.kernels.distances import Targets
from mstcluster.model.model import Fitted
from mstcluster.wording import listed, quoted


@dataclass(frozen=True)
class Match:
    moved: dict[int, float]  # by number, measured as the earlier model measures
    new: list[int]
    gone: list[int]
    next_number: int


def require_comparable(preparation: Preparation, earlier: Fitted) -> None:
    ours, theirs = (
        {(f.name, f.kind, f.size) for f in recipe.features}
        for recipe in (preparation, earlier.preparation)
    )
    if odd := sorted({quoted(name) for name, *_ in ours ^ theirs}):
        raise UserError(
            f"{option('match')} needs the model's features, but this run differs in {listed(odd)}. "
            f"Choose the same ones with {option('columns')} and {option('categorical')}."
        )


def match_numbers(
    values: Floats, preparation: Preparation, by_size: Ints, earlier: Fitted
) -> tuple[Ints, Match]:
    """Pair the centers with the earlier ones at the least total distance. No number is reused."""
    from scipy.optimize import linear_sum_assignment

    today = dict(zip(value_names(preparation.features), values.T, strict=True))
    absent = np.zeros(len(values))  # a level that has died out
    aligned = np.array(
        [today.get(name, absent) for name in value_names(earlier.preparation.features)]
    ).T
    points = earlier.preparation.from_units(aligned)
    lengths = Targets(earlier.centers, earlier.preparation.metric).lengths_from(points)
    ours, theirs = linear_sum_assignment(lengths)
    numbers = np.full(len(values), -1)
    numbers[ours] = earlier.numbers[theirs]
    unmatched = sorted(np.flatnonzero(numbers < 0), key=by_size.__getitem__)
    new = list(range(earlier.next_number, earlier.next_number + len(unmatched)))
    numbers[unmatched] = new
    moved = dict(sorted(zip(numbers[ours].tolist(), lengths[ours, theirs].tolist(), strict=True)))
    gone = sorted(set(earlier.numbers.tolist()) - set(moved))
    return numbers, Match(moved, new, gone, earlier.next_number + len(new))
