"""What to add to the rows, and what a result must meet."""

from dataclasses import dataclass

from mstcluster.settings.declare import setting
from mstcluster.settings.kinds import NAME, SWITCH, real


@dataclass(frozen=True)
class Added:
    """The columns that are added to the input."""

    distance: bool = setting(SWITCH, "Also add each row's distance to its center.", False)
    label_column: str = setting(
        NAME, "Name of the added label column. Default: {}.", "cluster", advanced=True
    )
    distance_column: str | None = setting(NAME, "Add the distance under this name.", advanced=True)

    @property
    def names(self) -> dict[str, str]:
        """Each added column, and the option that renames it."""
        names = {self.label_column: "label_column", self.distance_name: "distance_column"}
        return {name: renaming for name, renaming in names.items() if name}

    @property
    def distance_name(self) -> str | None:
        return self.distance_column or ("distance" if self.distance else None)


@dataclass(frozen=True)
class Limits:
    """The limits of `check`. None means a default that allows for the size of the file."""

    max_outliers: float | None = setting(
        real(0, 1), "Share of rows beyond their cluster's cut-off. Default: 0.05."
    )
    max_shift: float | None = setting(
        real(0, 1), "Share of rows that the clusters' sizes are off by. Default: 0.1."
    )
    max_missing: float | None = setting(
        real(0, 1), "Share of rows with a missing value. Default: the model's plus 0.05."
    )
    max_shrink: float | None = setting(
        real(0, 1), "Share of its spread that a column may lose. Default: 0.5."
    )


@dataclass(frozen=True)
class Gates:
    min_silhouette: float | None = setting(real(-1, 1), "Fail if the silhouette is lower.")
    min_size: float | None = setting(
        real(0), "Fail if a cluster has fewer rows, or, below 1, a smaller share."
    )
