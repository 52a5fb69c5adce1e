"""Hashes of rows, and which rows repeat an earlier one."""

import numpy as np

from mstcluster.arrays import Floats, Hashes, Ints, SmallInts
from mstcluster.kernels.jit import helper, kernel
from mstcluster.threads import in_threads, spans, thread_count


def hash_rows(points: Floats, salt: int) -> Hashes:
    """Hash each row by its values alone."""
    hashes = np.empty(len(points), np.uint64)
    bits = points.view(np.uint64)
    start = np.random.SeedSequence(salt).generate_state(1, np.uint64)[0]
    blocks = spans(len(points), (1 << 20) // points.shape[1])
    in_threads(lambda span: _hash(bits[span], start, hashes[span]), blocks)
    return hashes


def count_distinct(points: Floats) -> int:
    return int((first_copies(points) == np.arange(len(points))).sum())


def first_copies(points: Floats, hashes: Hashes | None = None) -> Ints:
    """Return, for each row, the first row with the same values. `hashes` saves hashing again."""
    codes = hash_rows(points, 0) if hashes is None else hashes
    firsts = np.empty(len(points), np.int64)
    # Each thread takes the rows whose hash falls in its shard, so none shares a table.
    shards = 1 << min(thread_count().bit_length() - 1, 3) if len(points) > 1 << 16 else 1

    def search(shard: int) -> None:
        rows = np.count_nonzero(codes.view(np.uint8)[::8] & (shards - 1) == shard)
        slots = np.full(1 << (int(rows) * 3 // 2).bit_length(), -1, np.int32)
        _find_firsts(points, codes, shards - 1, shard, slots, firsts)

    in_threads(search, range(shards))
    return firsts


@kernel
def _hash(bits: Hashes, start: np.uint64, hashes: Hashes) -> None:
    """Hash four rows at a time, since each step of one row must wait for the step before."""
    last, half = len(bits) - 1, np.uint64(32)
    for a in range(0, len(bits), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        of_a = of_b = of_c = of_d = start
        for column in range(bits.shape[1]):
            of_a, of_b = _mixed(of_a, bits[a, column]), _mixed(of_b, bits[b, column])
            of_c, of_d = _mixed(of_c, bits[c, column]), _mixed(of_d, bits[d, column])
        hashes[a], hashes[b] = of_a ^ of_a >> half, of_b ^ of_b >> half
        hashes[c], hashes[d] = of_c ^ of_c >> half, of_d ^ of_d >> half


@helper
def _mixed(state: np.uint64, value: np.uint64) -> np.uint64:
    sign, infinity, half = np.uint64(1 << 63), np.uint64(0x7FF << 52), np.uint64(32)
    multiplier, size = np.uint64(0xD6E8FEB86659FD93), value & ~sign
    if size:  # both zeros are one value, and so are all NaNs
        state ^= value if size <= infinity else sign
    state = (state ^ state >> half) * multiplier
    return (state ^ state >> half) * multiplier


@kernel
def _find_firsts(
    points: Floats, hashes: Hashes, shard_mask: int, shard: int, slots: SmallInts, firsts: Ints
) -> None:
    last_slot = len(slots) - 1
    for row in range(len(points)):
        code = np.int64(hashes[row])
        if code & shard_mask != shard:
            continue
        slot = code >> 8 & last_slot
        while slots[slot] >= 0:
            same = hashes[slots[slot]] == hashes[row]
            column = 0
            while same and column < points.shape[1]:
                a, b = points[slots[slot], column], points[row, column]
                same = a == b or (a != a and b != b)
                column += 1
            if same:
                break
            slot = slot + 1 & last_slot
        if slots[slot] < 0:
            slots[slot] = row
        firsts[row] = slots[slot]
