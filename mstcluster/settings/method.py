"""How to cluster: the algorithm, its seeding and their tuning."""

from dataclasses import dataclass
from typing import Any

from mstcluster.errors import option
from mstcluster.settings.catalog import ALGORITHMS, BUILDERS, CUTS, PICKS, SEEDINGS
from mstcluster.settings.declare import advanced, setting
from mstcluster.settings.kinds import EITHER_WAY, FILE, RANGE, SAMPLE_SIZE, one_of, real, whole


@dataclass(frozen=True)
class SeedingOptions:
    effort: str = setting(
        one_of(("quick", "normal", "thorough")),
        "How hard to search: quick, normal (default), thorough.",
        "normal",
    )
    init: str | None = advanced(
        one_of(SEEDINGS),
        "mst (default), variance-distance, prim-sample, kmeans++ or random.",
        "mst",
    )
    mst: str = advanced(
        one_of(BUILDERS), "How to build the tree: auto (default), prim, kruskal or boruvka.", "auto"
    )
    cut: str | None = advanced(
        one_of(CUTS),
        f"Where to cut it: gain (default), sparse (default for {option('algorithm', 'tree')}), "
        "longest or balanced (default for metrics without means).",
        "gain",
    )
    pick: str = advanced(
        one_of(PICKS),
        "Each part's seed: medoid, random or mean (default for K-Means after gain).",
        "mean",
    )
    polish: bool = advanced(
        EITHER_WAY, "Improve the seeds on the sample. Default: only after gain.", True
    )
    sample_size: int | None = advanced(
        SAMPLE_SIZE,
        "Rows to build the tree and seed on, or all. Default: 10,000 or 100 per cluster, if more.",
    )
    max_gini: float = advanced(
        real(0, 1), "balanced: how unequal the parts may get. Default: {}.", 0.3
    )
    draws: int = advanced(whole(1), "prim-sample: how many draws. Default: {}.", 200)
    max_variation: float = advanced(
        real(0), "prim-sample: how uneven a draw's edges may be. Default: {}.", 0.5
    )
    random_state: int = advanced(
        whole(0, 2**64), "Seed for sampling and for the random methods. Default: {}.", 0
    )

    def rows_to_sample(self, k: int) -> int:
        return self.sample_size or max(10_000, 100 * k)


@dataclass(frozen=True)
class FittingOptions:
    algorithm: str = setting(
        one_of(ALGORITHMS),
        "kmeans (default), kmedoids, clarans, variance-distance, rank-order (finds K) or tree "
        "(any shape).",
        "kmeans",
    )
    trim: float = setting(real(0, 0.5), "The farthest share X of the rows moves no center.", 0.0)
    balance: float | None = setting(real(0), "Keep the clusters' sizes within this share of equal.")
    sizes: str | None = setting(RANGE, "Bounds on each cluster's rows, or weight.")
    init_file: Any = advanced(FILE, "Start from the centers in this table.")
    max_iter: int = advanced(whole(1), "Stop after this many iterations. Default: {}.", 300)
    tol: float = advanced(
        real(0),
        "kmeans: the relative fall in SSE that counts as converged; 0 waits until no label "
        "changes. Default: {}, or 0 on small inputs.",
        1e-5,
    )
    restarts: int = advanced(whole(1), "clarans: searches to run. Default: {}.", 2)
    max_tries: int | None = advanced(
        whole(1),
        "clarans: failed tries that end a search. Default: 1.25% of the sample, at least 250.",
    )
    rank_threshold: float = advanced(
        real(1, 100), "rank-order: merge below this distance. Default: 14.", 14.0
    )
    min_cohesion: float | None = advanced(
        real(0),
        "rank-order: a merged class is never split at a step shorter than this. It joins no "
        "classes. Default: the class's spacing.",
    )
    max_cohesion: float | None = advanced(
        real(1e-300), "rank-order: pairs this far apart never hold a class together."
    )


@dataclass(frozen=True)
class Method(FittingOptions, SeedingOptions):
    """A whole method. `rules.method_from` makes one from the options that were given."""

    rough_tree: bool = False  # the tree need not span the whole sample
    shows_tree: bool = False  # then it does, unless the centers are many
    rough_sizes: bool = False  # size limits need only be met as far as the weights allow
    stops_as_usual: bool = False  # no stopping rule was given, so the input's size may choose one
    least_shift: float = 0.0  # scikit-learn's stopping rule, on the centers' squared moves

    @property
    def name(self) -> str:
        return ":".join(word for word in (self.algorithm, self.init, self.cut) if word)

    @property
    def limits_sizes(self) -> bool:
        return self.balance is not None or self.sizes is not None

    @property
    def is_default_search(self) -> bool:
        """Whether it seeks the least SSE as the default does, with nothing in the way."""
        return self.name == Method().name and self.polish and not (self.trim or self.limits_sizes)

    @property
    def is_random(self) -> bool:
        seeding = SEEDINGS.get(self.init or "")
        is_drawn = self.pick == "random" or bool(seeding and seeding.random)
        return is_drawn or ALGORITHMS[self.algorithm].random
