"""What a seeding method hands back."""

from dataclasses import dataclass

from mstcluster.arrays import Floats, Ints
from mstcluster.tree.build import SpanningTree


@dataclass(frozen=True)
class Proposal:
    """Starting points in one of three forms: K sampled rows, a part for each row, or K centers."""

    indices: Ints | None = None
    parts: Ints | None = None
    centers: Floats | None = None
    tree: SpanningTree | None = None
