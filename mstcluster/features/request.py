"""The feature options, with their patterns matched to a table's names."""

from dataclasses import dataclass

from mstcluster.errors import UserError, option
from mstcluster.features.contents import Look
from mstcluster.features.feature import Feature, FeatureSet
from mstcluster.features.names import Names
from mstcluster.reasons import Reason
from mstcluster.settings.inputs import Features
from mstcluster.settings.kinds import split_list
from mstcluster.wording import quoted


@dataclass(frozen=True)
class Request:
    names: list[str]
    named: list[str]
    excluded: set[str]
    categorical: set[str]
    ordinal: dict[str, tuple[str, ...]]
    log: set[str]
    must_log: set[str]  # those that no wildcard brought in
    weights: str | None
    truth: str | None
    by: list[str]
    mixed: bool
    known: dict[str, Feature]  # a matched model's features, by this table's names for them

    @classmethod
    def of(cls, settings: Features, columns: list[str], known: FeatureSet = ()) -> "Request":
        names = Names(columns)
        request = cls(
            names=columns,
            named=names.match_all(settings.columns, "columns"),
            excluded=set(names.match_all(settings.exclude, "exclude")),
            categorical=set(names.match_all(settings.categorical, "categorical")),
            ordinal={
                n: levels for entry in settings.ordinal for n, levels in _orders(entry, names)
            },
            log=set(names.match_all(settings.log, "log")),
            must_log=set(names.match_all(settings.log, "log", wildcards=False)),
            weights=settings.weights and names.match_one(settings.weights, "weights"),
            truth=settings.truth and names.match_one(settings.truth, "truth"),
            by=names.match_all(settings.by, "by"),
            mixed=settings.mixed,
            known={name: f for f in known for name in names.spellings_of(f.name)},
        )
        if both := sorted(request.categorical & request.ordinal.keys()):
            raise UserError(
                f"{quoted(both[0])} is in both {option('categorical')} and {option('ordinal')}. "
                "Choose one."
            )
        return request

    @property
    def insisted(self) -> set[str]:
        """Return the columns that no rule may leave out."""
        return {*self.named, *self.categorical, *self.ordinal, *self.must_log}

    @property
    def looks(self) -> dict[str, Look]:
        """Say what to look for in each column that the options leave open, in file order."""
        coded, named = {*self.categorical, *self.ordinal}, set(self.named)
        closed = {*self.excluded, self.weights, self.truth, *self.by}
        return {
            name: "levels" if name in coded else "anything" if self.mixed or named else "numbers"
            for name in self.names
            if name not in closed and (not named or name in named or name in coded)
        }

    def role_of(self, name: str) -> Reason:
        """Say why the options keep a column out of the features."""
        roles = {self.weights: Reason.WEIGHTS, self.truth: Reason.TRUTH}
        roles |= dict.fromkeys(self.by, Reason.GROUP)
        return roles.get(name, Reason.EXCLUDED if name in self.excluded else Reason.NOT_CHOSEN)


def _orders(entry: str, names: Names) -> list[tuple[str, tuple[str, ...]]]:
    """Split `COLUMNS:LEVELS` into each column and its levels. A name may itself hold a colon."""
    colons = [n for n, character in enumerate(entry) if character == ":"]
    at = next((n for n in colons[::-1] if entry[:n] in names), colons[0])
    levels = tuple(split_list(entry[at + 1 :]))
    if len({level.casefold() for level in levels}) < max(len(levels), 2):
        raise UserError(f"{option('ordinal', entry)} needs two or more levels, each listed once.")
    return [(name, levels) for name in names.match_all([entry[:at]], "ordinal")]
