"""Which columns become features, and why the others do not."""

import re
from dataclasses import dataclass

from mstcluster.errors import UserError
from mstcluster.features.contents import Profile
from mstcluster.features.names import match_all, match_one
from mstcluster.features.preparation import Feature
from mstcluster.settings.inputs import Features
from mstcluster.settings.limits import MAX_FEATURES, MAX_LEVELS
from mstcluster.wording import listed, quoted

IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid|zip|zip.?code|post(al)?.?code|phone)|id[\W_].*"
    r"|(user|customer|order|product|item|account|movie|passenger|row)id"
    r"|index|idx|row.?(names?|no|num|number)?|#|unnamed: \d+|__index_level_\d+__|level_0)"
    r"|.*[a-z](Id|ID)"
)
EARLIER_LABELS = re.compile(r"cluster(_?\d+)?")
LATITUDE, LONGITUDE = re.compile(r"(?i)(^|[\W_])lat|^y$"), re.compile(r"(?i)(^|[\W_])(lon|lng)|^x$")
SHORTEST_COUNT = 5  # rows before 1, 2, 3, ... is taken for an index
SHORTEST_SEQUENCE = 100  # and before 10, 20, 30, ... is


@dataclass(frozen=True)
class Request:
    """The feature options, with their patterns matched to a table's names."""

    named: list[str]
    excluded: list[str]
    categorical: list[str]
    log: list[str]
    weights: str | None
    truth: str | None


@dataclass(frozen=True)
class Choice:
    features: tuple[Feature, ...]
    left_out: dict[str, str]


def match_request(settings: Features, names: list[str]) -> Request:
    return Request(
        match_all(settings.columns, names, "--columns"),
        match_all(settings.exclude, names, "--exclude"),
        match_all(settings.categorical, names, "--categorical"),
        match_all(settings.log, names, "--log"),
        settings.weights and match_one(settings.weights, names, "--weights"),
        settings.truth and match_one(settings.truth, names, "--truth"),
    )


def candidates(request: Request, names: list[str]) -> list[str]:
    """The columns that the options leave open, in file order."""
    asked = {*request.named, *request.categorical} if request.named else set(names)
    closed = {*request.excluded, request.weights, request.truth}
    return [name for name in names if name in asked and name not in closed]


def choose_features(
    profiles: dict[str, Profile], names: list[str], request: Request, metric: str, unnamed: set[str]
) -> Choice:
    """`profiles` covers the candidates. `unnamed` are the columns with a blank name."""
    left_out = {name: _role(name, request) for name in names if name not in profiles}
    insisted = {*request.named, *request.categorical, *request.log}
    optional = {name: profile for name, profile in profiles.items() if name not in insisted}
    for name, profile in optional.items():
        if reason := _unusable(profile, metric) or _not_a_measurement(
            name, profile, names, unnamed
        ):
            left_out[name] = reason
    if metric == "cosine" and any(p.vector_sizes for n, p in profiles.items() if n not in left_out):
        left_out |= {n: "not the embedding" for n, p in optional.items() if p.is_numeric}
    sequences = [n for n, p in optional.items() if n not in left_out and _is_sequence(p)]
    if metric not in ("geo", "precomputed") and len(sequences) + len(left_out) < len(names):
        left_out |= dict.fromkeys(sequences, "row index")
    kept = [name for name in names if name not in left_out]
    if metric == "geo":
        pair = _latitude_longitude([name for name in request.named if name in kept] or kept)
        left_out |= {name: "not a coordinate" for name in kept if name not in pair}
        kept = pair
    if metric == "precomputed" and kept and _heads_the_rows(profiles[kept[0]], len(kept)):
        left_out[kept.pop(0)] = "row index"
    features = tuple(_feature(name, profiles[name], request) for name in kept)
    _check(features, left_out, request)
    return Choice(features, {name: left_out[name] for name in names if name in left_out})


def _role(name: str, request: Request) -> str:
    roles = {request.weights: "weights", request.truth: "truth"}
    return roles.get(name, "excluded" if name in request.excluded else "not chosen")


def _unusable(profile: Profile, metric: str) -> str | None:
    if metric == "cosine" and profile.vector_sizes:
        return None
    if not profile.is_numeric:
        return profile.holds if profile.words else "empty"
    if profile.leading_zeros:
        return "codes with leading zeros"
    if 2 * (profile.numbers + profile.words) < profile.rows:
        return "mostly empty"
    if profile.low == profile.high and not profile.words and metric in ("euclidean", "manhattan"):
        return "constant"
    return None


def _not_a_measurement(
    name: str, profile: Profile, names: list[str], unnamed: set[str]
) -> str | None:
    if profile.vector_sizes:
        return None
    if profile.whole and EARLIER_LABELS.fullmatch(name):
        return "an earlier run's output"
    if name == "distance" and (place := names.index(name)) and names[place - 1] == "cluster":
        return "an earlier run's output"
    if profile.whole and name in unnamed and name == names[0]:
        return "row index"
    return "identifier" if profile.whole and IDENTIFIER.fullmatch(name) else None


def _is_sequence(profile: Profile) -> bool:
    return profile.step > 0 and profile.rows >= (
        SHORTEST_COUNT if profile.step == 1 else SHORTEST_SEQUENCE
    )


def _heads_the_rows(first: Profile, columns: int) -> bool:
    """A matrix with one column too many may have numbers for the names of its rows."""
    return columns == first.rows + 1 and first.whole and first.rows > 2


def _latitude_longitude(names: list[str]) -> list[str]:
    found = [[name for name in names if pattern.search(name)] for pattern in (LATITUDE, LONGITUDE)]
    if len(found[0]) == len(found[1]) == 1 and found[0] != found[1]:
        return found[0] + found[1]
    if len(names) != 2:
        raise UserError("--metric geo needs two columns. Name them with -c LATITUDE,LONGITUDE.")
    return names


def _feature(name: str, profile: Profile, request: Request) -> Feature:
    log = name in request.log
    if name in request.categorical:
        if not 0 < len(profile.levels) <= MAX_LEVELS:
            raise UserError(
                f"--categorical takes 1 to {MAX_LEVELS} levels, and {quoted(name)} has "
                f"{'more' if profile.levels else 'none'}. Group its values, or leave it out."
            )
        return Feature(name, levels=tuple(sorted(profile.levels)))
    if len(profile.vector_sizes) > 1:
        raise UserError(f"The lists in {quoted(name)} differ in length. Give each the same length.")
    if profile.vector_sizes:
        return Feature(name, log, size=max(profile.vector_sizes))
    if not profile.numbers:
        raise UserError(
            f"Column {quoted(name)} holds {profile.holds if profile.words else 'nothing'}, "
            "not numbers. Leave it out, or use it with --categorical."
        )
    if len(profile.marks) > 1 or len(profile.units) > 1:
        raise UserError(
            f"The parts write {quoted(name)} with different decimal marks or units. "
            "Make them agree, or leave it out with -x."
        )
    return Feature(name, log, unit=min(profile.units))


def _check(features: tuple[Feature, ...], left_out: dict[str, str], request: Request) -> None:
    if not features:
        reasons = listed([f"{quoted(name)} ({reason})" for name, reason in left_out.items()], 6)
        raise UserError(
            f"There is no numeric column to cluster. Left out: {reasons}. "
            "Name columns with -c or --categorical"
            + ", or check --delimiter" * (len(left_out) == 1)
            + "."
        )
    logged = {feature.name for feature in features if feature.log}
    if idle := [name for name in request.log if name not in logged]:
        raise UserError(f"--log {quoted(idle[0])} is not a numeric feature. Remove it from --log.")
    if (width := sum(feature.width for feature in features)) > MAX_FEATURES:
        raise UserError(
            f"There are {width:,} features; the limit is {MAX_FEATURES:,}. Choose with -c."
        )
