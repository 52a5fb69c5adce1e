"""Telling numbers that name things from numbers that measure them."""

import re

from mstcluster.features.contents import Contents

# Each pattern is for a whole name, in lower case, with its words joined by `_`.
SURELY = re.compile(
    r"(.*_)?(id|uuid|guid|zip|zip_?code|post(al)?_?code|phone)|id_.*"
    r"|index|idx|row_?(names?|no|num|number)?|#|unnamed_\d+|index_level_\d+|level_0"
    r"|(user|customer|order|product|item|account|movie|passenger|row)id"
)
PROBABLY = re.compile(
    r".*(id|code?|fips?)|id(no|num|number)|seqn"
    r"|(.*_)?(ssn|isbn|sku|ean|upc|state|county|country|district|tract|puma|commune|village|street)"
)
PERHAPS = re.compile(
    r".+_(no|nr|num|number)|.{3,}num|(.*_)?(key|obs|subj|subject|patient|person|participant|case"
    r"|respondent|firm|school|household|family|store|site|customer|student|record|serial|plot)"
)
WORDS_IN_ID = re.compile(
    r".*(acid|[pr]aid|valid|[hr]umid|tumid|rancid|fluid|liquid|solid|rapid|lipid|oid|covid|hybrid|grid)"
    r"|(.*_)?(aid|bid|kid|mid|arid|resid|divid|morbid|vivid)\d*"
)
SHORTEST_COUNT = 5  # rows before 1, 2, 3, ... is taken for an index
SHORTEST_SEQUENCE = 100  # and before 10, 20, 30, ... is
MANY = 32  # distinct values: more than a month has days


def words_of(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return re.sub(r"[\W_]+", "_", spaced).strip("_") or name


def is_named_as_identifier(name: str) -> bool:
    return bool(SURELY.fullmatch(words_of(name)))


def may_name_things(name: str) -> bool:
    """By its name alone. A place's name is a fair category, so only the surer patterns count."""
    words = words_of(name)
    is_coded = re.fullmatch(r".*(id|fips)|seqn|(.*_)?ssn", words) and not WORDS_IN_ID.fullmatch(
        words
    )
    return is_named_as_identifier(name) or bool(is_coded)


def is_identifier(name: str, contents: Contents) -> bool:
    """By its name, or by its name and its values together."""
    if not (integers := contents.integers):
        return False
    words, distinct = words_of(name), integers.distinct(contents.numbers)
    if is_named_as_identifier(name):
        return True
    if PROBABLY.fullmatch(words) and not WORDS_IN_ID.fullmatch(words):
        return distinct > 2 and contents.low >= 0
    are_amounts = distinct < MANY and contents.high > 100 * contents.low  # as 1, 10, 500 and 10,000
    is_varied = distinct >= 6 and not are_amounts
    return bool(PERHAPS.fullmatch(words)) and is_varied and _is_flat(contents)


def is_sequence(contents: Contents) -> bool:
    integers, count = contents.integers, contents.rows
    if not (integers and integers.are_written_so and SHORTEST_COUNT <= count == contents.numbers):
        return False
    step = integers.step(count, int(contents.low), int(contents.high))
    return step == 1 or (step > 1 and count >= SHORTEST_SEQUENCE)


def has_identifying_values(contents: Contents) -> bool:
    """Measurements would have met by chance, or would not each occur equally often."""
    integers, count = contents.integers, contents.numbers
    if not integers or contents.low < 0 or integers.distinct(count) < MANY:
        return False
    span = contents.high - contents.low + 1
    if integers.repeats.max() == 1:
        is_crowded = count**2 / (2 * span) >= 10
        is_long = contents.low >= 1e7 and len(f"{contents.low:.0f}") == len(f"{contents.high:.0f}")
        return is_crowded or (is_long and not _may_be_times(contents))
    is_panel = integers.repeats.min() == integers.repeats.max()
    return is_panel and contents.low == 1 and integers.distinct(count) > 60


def _is_flat(contents: Contents) -> bool:
    """No value is far more common than the others, as the small values of a count are."""
    assert contents.integers
    repeats = contents.integers.repeats
    return contents.low >= 1 and (repeats.std() <= 0.7 * repeats.mean() or contents.low >= 100)


def _may_be_times(contents: Contents) -> bool:
    """Seconds since 1970, or a finer unit, within this century."""
    unit = 1000 ** ((len(f"{contents.low:.0f}") - 10) // 3)
    return unit >= 1 and contents.low >= 1e9 * unit and contents.high < 2.2e9 * unit
