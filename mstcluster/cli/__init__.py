"""The command line: options in, files and exit codes out."""

import time

STARTED = time.perf_counter()
