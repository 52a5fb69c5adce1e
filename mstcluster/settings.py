"""What a user can ask for, and the limits on it. Importing this loads no heavy library."""

from dataclasses import dataclass

MAX_CLUSTERS = 10_000
MAX_CURVE = 1_000  # the highest K that elbow tries
MAX_FEATURES = 20_000
MAX_LEVELS = 100
MAX_FIELD_BYTES = 64 << 20

METRICS = ("euclidean", "manhattan", "cosine", "geo", "precomputed")
SCALES = ("standard", "none", "minmax", "robust")
MISSING_RULES = ("skip", "median", "error")
BUILDERS = ("auto", "prim", "kruskal", "boruvka")
CUTS = ("gain", "longest", "balanced")
PICKS = ("medoid", "random", "mean")
ALL_ROWS = 1 << 62  # a sample size that no input reaches


@dataclass(frozen=True)
class Reading:
    """None means: work it out from the file."""

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_rows: int | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    na: tuple[str, ...] = ()


@dataclass(frozen=True)
class Features:
    columns: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    scale: str | None = None
    missing: str = "skip"
    log: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    weights: str | None = None
    metric: str = "euclidean"
    truth: str | None = None


@dataclass(frozen=True)
class Method:
    """A whole method. `methods.resolve` makes one from the options that were given."""

    algorithm: str = "kmeans"
    init: str | None = "mst"
    mst: str = "auto"
    cut: str | None = "gain"
    pick: str = "mean"
    polish: bool = True
    sample_size: int | None = None
    init_file: str | None = None
    max_iter: int = 300
    tol: float = 1e-5
    draws: int = 200
    max_variation: float = 0.5
    max_gini: float = 0.3
    restarts: int = 2
    max_tries: int | None = None
    rank_threshold: float = 14.0
    min_cohesion: float | None = None
    max_cohesion: float | None = None
    random_state: int = 0

    @property
    def name(self) -> str:
        return ":".join(part for part in (self.algorithm, self.init, self.cut) if part)

    def rows_to_sample(self, k: int) -> int:
        return self.sample_size or max(10_000, 100 * k)


@dataclass(frozen=True)
class Columns:
    """The columns that are added to the input."""

    label: str = "cluster"
    distance: str | None = None


@dataclass(frozen=True)
class Limits:
    """The limits of `check`. None means a default that allows for the size of the file."""

    max_outliers: float | None = None
    max_shift: float | None = None
    max_missing: float | None = None
    max_shrink: float | None = None


@dataclass(frozen=True)
class Gates:
    min_silhouette: float | None = None
    min_size: float | None = None  # rows, or a share of them if below 1
