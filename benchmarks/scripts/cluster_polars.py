"""The same with the fastest reader and writer: SOURCE TARGET K."""

import sys

import polars as pl
from sklearn.cluster import KMeans

source, target, k = sys.argv[1:]
is_parquet = source.endswith(".parquet")
frame = (pl.read_parquet if is_parquet else pl.read_csv)(source)
points = frame.select((pl.all() - pl.all().mean()) / pl.all().std()).to_numpy(
    order="c", writable=True
)
frame = frame.with_columns(
    cluster=KMeans(int(k), n_init=1, random_state=0, copy_x=False).fit_predict(points)
)
(frame.write_parquet if is_parquet else frame.write_csv)(target)
