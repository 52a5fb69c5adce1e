"""dask-ml's KMeans on a folder of Parquet parts: SOURCE TARGET K."""

import sys

import dask.dataframe as dd
from dask_ml.cluster import KMeans

source, target, k = sys.argv[1:]
frame = dd.read_parquet(source).persist()
points = frame.to_dask_array(lengths=True)
points = ((points - points.mean(axis=0)) / points.std(axis=0)).persist()
model = KMeans(int(k), random_state=0, init_max_iter=2, oversampling_factor=2 * int(k)).fit(points)
labels = dd.from_dask_array(model.labels_, index=frame.index)
frame.assign(cluster=labels).to_parquet(target, overwrite=True, write_index=False)
