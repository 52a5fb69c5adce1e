"""The command line: options in, files and exit codes out."""

import time

STARTED = time.perf_counter()
CHECK_FAILED, CANNOT_RUN, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141  # exit codes
