"""Where the passes over the partitions run: in this process or on Dask."""
