"""Why a column is no feature."""

from enum import StrEnum


class Reason(StrEnum):
    """Each value is the wording of the summary and the JSON. Code compares members, never words."""

    # The options gave the column another role, or none.
    WEIGHTS = "weights"
    TRUTH = "truth"
    GROUP = "group"
    EXCLUDED = "excluded"
    NOT_CHOSEN = "not chosen"
    # It holds something other than numbers.
    TEXT = "text"
    CATEGORIES = "categories"
    FLAGS = "true or false"
    TIMES = "dates or times"
    VECTORS = "lists of numbers"
    CUT_VECTORS = "lists cut short by '...'"
    NESTED = "nested values"
    BINARY = "binary values"
    CODES = "codes"
    PADDED_CODES = "codes with leading zeros"
    # It names, files or labels the rows, and does not measure them.
    ROW_INDEX = "row index"
    IDENTIFIER = "identifier"
    FOLDER = "from folder names"
    DATE_PART = "part of a date"
    LABEL = "label"
    EARLIER_OUTPUT = "an earlier run's output"
    # Its values cannot be used.
    EMPTY = "empty"
    MOSTLY_EMPTY = "mostly empty"
    CONSTANT = "constant"
    TOO_MANY_LEVELS = "too many different values"
    AMBIGUOUS_DATES = "dates that may have the day or the month first"
    # The metric has no use for it.
    NOT_THE_EMBEDDING = "not the embedding"
    NOT_A_COORDINATE = "not a coordinate"
