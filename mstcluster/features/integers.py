"""A small summary of a column of whole numbers, from which to tell whether it names things."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

WRAP = 1 << 64
SCRAMBLE = 0x9E3779B97F4A7C15  # odd, so no two values scramble alike
TALLIED = 1000


@dataclass(frozen=True)
class Integers:
    """The same whatever the order or the partition of the rows."""

    are_written_so: bool = True  # not as 1.0
    total: int = 0  # modulo WRAP
    total_sq: int = 0
    tally: dict[int, int] = field(default_factory=dict)  # of the values that scramble lowest

    @classmethod
    def of(cls, values: pa.ChunkedArray, exact: pa.ChunkedArray | None) -> "Integers":
        known = (values if exact is None else exact).drop_null().to_numpy()
        if exact is None:
            known = known[~np.isnan(known)].clip(-(2.0**62), 2.0**62).astype(np.int64)
        wrapping = known.view(np.uint64)
        return cls(exact is not None, int(wrapping.sum()), int(wrapping @ wrapping), _tally(known))

    def __add__(self, other: "Integers") -> "Integers":
        both = Counter(self.tally) + Counter(other.tally)
        return Integers(
            self.are_written_so and other.are_written_so,
            self.total + other.total,
            self.total_sq + other.total_sq,
            {key: both[key] for key in sorted(both)[:TALLIED]},
        )

    @property
    def repeats(self) -> np.ndarray:
        """How often each of a fair sample of the distinct values occurs."""
        return np.array(list(self.tally.values()))

    def distinct(self, count: int) -> float:
        """Among `count` values. An estimate if there are more than were tallied."""
        return len(self.tally) if len(self.tally) < TALLIED else count / self.repeats.mean()

    def step(self, count: int, low: int, high: int) -> int:
        """The step if the values, once sorted, are evenly spaced; otherwise 0."""
        step, rest = divmod(high - low, count - 1)
        ranks, ranks_sq = count * (count - 1) // 2, (count - 1) * count * (2 * count - 1) // 6
        total = count * low + step * ranks
        total_sq = count * low**2 + 2 * low * step * ranks + step**2 * ranks_sq
        fits = not rest and (total - self.total) % WRAP == (total_sq - self.total_sq) % WRAP == 0
        return step if fits else 0


def _tally(values: np.ndarray) -> dict[int, int]:
    low, high = int(values.min()), int(values.max())
    if high - low < len(values):
        counts = np.bincount(values - low)
        seen = np.flatnonzero(counts)
        keys, counts = (seen + low).view(np.uint64) * np.uint64(SCRAMBLE), counts[seen]
        lowest = np.argpartition(keys, min(TALLIED, len(keys) - 1))[:TALLIED]
        return dict(sorted(zip(keys[lowest].tolist(), counts[lowest].tolist(), strict=True)))
    scrambled = values.view(np.uint64) * np.uint64(SCRAMBLE)
    share = 2 * TALLIED / len(values)
    while True:
        chosen = scrambled if share >= 1 else scrambled[scrambled < np.uint64(share * WRAP)]
        keys, counts = np.unique(chosen, return_counts=True)
        if share >= 1 or len(keys) >= TALLIED:
            return dict(zip(keys[:TALLIED].tolist(), counts[:TALLIED].tolist(), strict=True))
        share *= 16
