"""What a seeding method hands back."""

from dataclasses import dataclass

from mstcluster.arrays import Ints
from mstcluster.tree.build import SpanningTree


@dataclass(frozen=True)
class Proposal:
    """Either K places in the sample, or a part for each of its points."""

    places: Ints | None = None
    parts: Ints | None = None
    tree: SpanningTree | None = None
