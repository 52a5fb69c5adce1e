"""Finding the latitude and the longitude among a table's columns."""

import re

from mstcluster.errors import UserError, option
from mstcluster.features.contents import Contents
from mstcluster.features.names import words_of
from mstcluster.wording import quoted

# For a name in lower case, with its words joined by `_`.
LATITUDE = re.compile(r"latitud|(^|_)lat|lat\d*$|^y$")
LONGITUDE = re.compile(r"longitud|(^|_)(lon|lng)|(lon|long|lng)\d*$|^x$")


def coordinates(kept: list[str], are_in_order: bool, left_out: dict[str, str]) -> list[str]:
    """Return the latitude and the longitude. The user's order counts only where names do not."""
    latitudes, longitudes = (_named(pattern, kept) for pattern in (LATITUDE, LONGITUDE))
    if len(latitudes) == len(longitudes) == 1 and latitudes != longitudes:
        return latitudes + longitudes
    if are_in_order and len(kept) == 2:
        is_turned = latitudes == kept[1:] or longitudes == kept[:1]
        return kept[::-1] if is_turned else kept
    lost = [*_named(LATITUDE, list(left_out)), *_named(LONGITUDE, list(left_out))]
    cause = "the names do not show which they are"
    if lost:
        cause = f"{quoted(lost[0])} was left out ({left_out[lost[0]]})"
    raise UserError(
        f"{option('metric', 'geo')} needs a latitude and a longitude, and {cause}. "
        f"Name the two with {option('columns', 'LATITUDE,LONGITUDE')}."
    )


def look_like_places(features: dict[str, Contents]) -> bool:
    """Tell whether two of the features have the names and the values of degrees."""

    def has(pattern: re.Pattern[str], limit: float) -> bool:
        named = [name for name in _named(pattern, list(features)) if len(name) > 1]
        return any(-limit <= features[n].low <= features[n].high <= limit for n in named)

    return has(LATITUDE, 90) and has(LONGITUDE, 360)


def _named(pattern: re.Pattern[str], names: list[str]) -> list[str]:
    return [name for name in names if pattern.search(words_of(name))]
