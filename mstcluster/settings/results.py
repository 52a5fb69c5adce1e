"""What to add to the rows, and what a result must meet."""

from dataclasses import dataclass
from enum import Enum

from mstcluster.settings.declare import advanced, setting
from mstcluster.settings.kinds import NAME, NAMES, SWITCH, real, whole

SHARE = real(0, 1)


class AddedColumn(Enum):
    """Every column that can be added to the rows. `describe/added.py` computes each."""

    LABEL = "label_column", "", "int64"
    NAME = "label_column", "_name", "string"
    DISTANCE = "distance_column", "", "float64"
    OUTLIER = "outlier_column", "", "bool"
    BLAME = "outlier_column", "_column", "string"

    def __init__(self, option: str, suffix: str, arrow_type: str) -> None:
        self.option, self.suffix, self.arrow_type = option, suffix, arrow_type


@dataclass(frozen=True)
class Added:
    """The columns that are added to the input."""

    names: tuple[str, ...] = setting(NAMES, "Name the clusters, as 0=Loyal,1=New.", ())
    distance: bool = setting(SWITCH, "Add each row's distance to its center.", False)
    outliers: bool = setting(SWITCH, "Add which rows are outliers, and in which column.", False)
    label_column: str = advanced(NAME, "Name of the added label column. Default: {}.", "cluster")
    distance_column: str | None = advanced(NAME, "Add the distance under this name.")
    outlier_column: str | None = advanced(NAME, "Add the outlier flag under this name.")

    @property
    def has_outliers(self) -> bool:
        return self.outliers or bool(self.outlier_column)

    def columns(self, are_named: bool) -> dict[AddedColumn, str]:
        """Return the columns that these options add, and the name of each."""
        stems = {
            "label_column": self.label_column,
            "distance_column": self.distance_column or ("distance" if self.distance else None),
            "outlier_column": self.outlier_column or ("outlier" if self.outliers else None),
        }
        wanted = [column for column in AddedColumn if are_named or column is not AddedColumn.NAME]
        return {c: f"{stems[c.option]}{c.suffix}" for c in wanted if stems[c.option] is not None}


USUAL_NAMES = Added(distance=True, outliers=True).columns(are_named=True)


@dataclass(frozen=True)
class Limits:
    """The limits of `check`. None means a default that allows for the sizes of both files."""

    max_outliers: float | None = setting(SHARE, "Share of rows beyond their cluster's cut-off.")
    max_shift: float | None = setting(SHARE, "Share of rows that would have to change cluster.")
    max_missing: float | None = setting(SHARE, "Share of rows with a missing value.")
    max_shrink: float | None = setting(SHARE, "Share of its spread that a column may lose.")
    max_range: float | None = setting(SHARE, "Share of a column far outside its former range.")
    max_spike: float | None = setting(SHARE, "Share of a column that one value may gain.")
    max_distribution: float | None = setting(SHARE, "How far a column's distribution may move.")
    max_duplicates: float | None = setting(SHARE, "Share of rows that have an exact copy.")
    min_rows: int | None = setting(whole(0), "Fail if there are fewer rows.")
    max_rows: int | None = setting(whole(1), "Fail if there are more rows.")


@dataclass(frozen=True)
class Gates:
    max_move: float | None = setting(real(0), "Fail if a matched center moved over X deviations.")
    accept_change: bool = advanced(
        SWITCH, "Replace the matched model even if the data changed.", False
    )
    min_silhouette: float | None = advanced(real(-1, 1), "Fail if the silhouette is lower.")
    min_size: float | None = setting(
        real(0), "Fail if a cluster has fewer rows (below 1, a share)."
    )
