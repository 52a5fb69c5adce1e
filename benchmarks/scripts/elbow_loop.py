"""The SSE at every K: SOURCE K_MAX."""

import sys

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

points = StandardScaler().fit_transform(pd.read_csv(sys.argv[1]))
print(
    [
        KMeans(k, n_init=1, random_state=0).fit(points).inertia_
        for k in range(1, int(sys.argv[2]) + 1)
    ]
)
