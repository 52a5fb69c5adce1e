"""What an analyst would write: SOURCE TARGET K."""

import sys

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

source, target, k = sys.argv[1:]
frame = pd.read_csv(source)
points = StandardScaler().fit_transform(frame)
frame["cluster"] = KMeans(int(k), n_init=1, random_state=0).fit_predict(points)
frame.to_csv(target, index=False)
