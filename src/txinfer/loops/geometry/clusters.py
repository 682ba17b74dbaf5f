"""Groups of loops with one length and a like shape."""

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from txinfer.core.arrays import Floats, Ints

_LOOPS_A_CLUSTER = 5


def shape_clusters(xyz: Floats, lengths: Ints, most: int, seed: int) -> Ints:
    """Each loop's cluster among those of its length, by k-means; 0 is the largest."""
    clusters = np.zeros(len(xyz), np.int64)
    for length in np.unique(lengths):
        shapes = xyz[lengths == length].reshape(-1, xyz.shape[1] * 3)
        count = min(most, len(np.unique(shapes.round(3), axis=0)) // _LOOPS_A_CLUSTER)
        if count > 1:
            with threadpool_limits(1):  # more would round the centres otherwise
                found = KMeans(count, n_init=3, random_state=seed).fit_predict(shapes)
            by_size = np.argsort(-np.bincount(found), kind="stable")
            clusters[lengths == length] = np.argsort(by_size)[found]
    return clusters
