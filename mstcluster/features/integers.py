"""A small summary of a column of whole numbers, from which to tell whether it names things."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

WRAP = 1 << 64
SCRAMBLE = 0x9E3779B97F4A7C15  # odd, so no two values scramble alike
UNSCRAMBLE = pow(SCRAMBLE, -1, WRAP)
TALLIED = 1000  # distinct values: enough to judge a column by, yet small to send


@dataclass(frozen=True)
class Integers:
    """A sample of a column's distinct whole numbers, the same in any order of the rows."""

    are_written_so: bool = True  # not as 1.0
    tally: dict[int, int] = field(default_factory=dict)  # of the values that scramble lowest

    @classmethod
    def of(cls, values: pa.ChunkedArray, exact: pa.ChunkedArray | None) -> "Integers":
        known = (values if exact is None else exact).drop_null().to_numpy()
        if exact is None:
            known = known[~np.isnan(known)].clip(-(2.0**62), 2.0**62).astype(np.int64)
        return cls(exact is not None, _tally(known))

    def __add__(self, other: "Integers") -> "Integers":
        both = Counter(self.tally) + Counter(other.tally)
        tally = {code: both[code] for code in sorted(both)[:TALLIED]}
        return Integers(self.are_written_so and other.are_written_so, tally)

    @property
    def repeats(self) -> np.ndarray:
        """Return how often each sampled value occurs in the column."""
        return np.array(list(self.tally.values()))

    @property
    def values(self) -> np.ndarray:
        """Return the sampled values, in the order of `repeats`."""
        return (np.array(list(self.tally), np.uint64) * np.uint64(UNSCRAMBLE)).view(np.int64)


def _tally(values: np.ndarray) -> dict[int, int]:
    low, high = int(values.min()), int(values.max())
    if high - low < len(values):
        counts = np.bincount(values - low)
        seen = np.flatnonzero(counts)
        codes, counts = (seen + low).view(np.uint64) * np.uint64(SCRAMBLE), counts[seen]
        lowest = np.argpartition(codes, min(TALLIED, len(codes) - 1))[:TALLIED]
        return dict(sorted(zip(codes[lowest].tolist(), counts[lowest].tolist(), strict=True)))
    scrambled = values.view(np.uint64) * np.uint64(SCRAMBLE)
    share = 2 * TALLIED / len(values)
    while True:
        chosen = scrambled if share >= 1 else scrambled[scrambled < np.uint64(share * WRAP)]
        codes, counts = np.unique(chosen, return_counts=True)
        if share >= 1 or len(codes) >= TALLIED:
            return dict(zip(codes[:TALLIED].tolist(), counts[:TALLIED].tolist(), strict=True))
        share *= 16
