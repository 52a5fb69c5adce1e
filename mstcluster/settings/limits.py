"""The limits that the manual states."""

MAX_CLUSTERS = 10_000
MAX_LIMITED_CLUSTERS = 1_000  # under size limits
MAX_GROUPS = 100_000
MAX_CURVE = 1_000  # the highest K that elbow tries
MAX_FEATURES = 20_000
MAX_COLUMNS = 100_000
MAX_LEVELS = 100
MAX_FIELD_BYTES = 64 << 20
ALL_ROWS = 1 << 62  # a count that no input reaches
LARGEST_VALUE = 1e305  # the range of a column stays finite
LARGEST_COORDINATE = 1e100  # squares of distances, weighted and summed, stay finite
SMALLEST_SPREAD = 1e-100  # and above zero
WEIGHT_RANGE = 1e-30, 1e30
