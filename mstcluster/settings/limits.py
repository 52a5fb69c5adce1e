"""The limits that the manual states."""

MAX_CLUSTERS = 10_000
MAX_CURVE = 1_000  # the highest K that elbow tries
MAX_FEATURES = 20_000
MAX_COLUMNS = 100_000
MAX_LEVELS = 100
MAX_FIELD_BYTES = 64 << 20
ALL_ROWS = 1 << 62  # a count that no input reaches
