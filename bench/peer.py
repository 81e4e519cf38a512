"""Run another library's k-means at each node, as `espalier cluster` runs its own.

Usage: peer.py NAME X.npy FANOUT DEPTH OUT.npy
"""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def split(name: str, x: NDArray[np.float32], k: int) -> Any:
    """Return each row's cluster. Every library has its defaults, and is imported only if used."""
    if name == "faiss":
        import faiss

        kmeans = faiss.Kmeans(x.shape[1], k, min_points_per_centroid=1)  # which only silences a warning
        kmeans.train(x)
        return kmeans.assign(x)[1]
    if name == "superkmeans":
        from superkmeans import SuperKMeans

        model = SuperKMeans(n_clusters=k, dimensionality=x.shape[1])
        return model.assign(x, model.train(x))
    if name == "minibatch":
        from sklearn.cluster import MiniBatchKMeans

        return MiniBatchKMeans(k, random_state=0).fit_predict(x)
    from k_means_constrained import KMeansConstrained

    size = len(x) / k
    return KMeansConstrained(
        k, size_min=int(size * 0.9), size_max=int(size * 1.1) + 1, n_init=1, random_state=0
    ).fit_predict(x)


def main(name: str, source: str, fanout: int, depth: int, out: str) -> None:
    x = np.load(source)
    paths = np.zeros((len(x), depth), np.int32)

    def descend(rows: NDArray[np.int64], level: int) -> None:
        if len(rows) <= fanout:
            paths[rows, level] = np.arange(len(rows))
            return
        labels = paths[rows, level] = split(name, x[rows] if level else x, fanout)
        for child in range(fanout if level + 1 < depth else 0):
            descend(rows[labels == child], level + 1)

    descend(np.arange(len(x)), 0)
    np.save(out, paths)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), sys.argv[5])
