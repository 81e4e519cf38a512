"""Measures of a clustering."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix
from sklearn.metrics.cluster import contingency_matrix


def level(paths: NDArray[Any], depth: int) -> NDArray[np.int64]:
    """Number the clusters at a depth, given each row's child number at each level."""
    keys = np.zeros(len(paths), np.int64)
    for column in paths.T[:depth]:
        keys = keys * (int(column.max()) + 1) + column
    return np.unique(keys, return_inverse=True)[1]


def purity(classes: ArrayLike, clusters: ArrayLike) -> float:
    """Return the share of rows that belong to their cluster's commonest class."""
    counts = contingency_matrix(classes, clusters, sparse=True)
    return float(counts.max(axis=0).sum() / counts.sum())


def size_cv(clusters: NDArray[np.int64]) -> float:
    """Return the standard deviation of cluster sizes over their mean."""
    sizes = np.bincount(clusters)
    return float(sizes.std() / sizes.mean())


def squared_error(x: NDArray[np.float32], clusters: NDArray[np.int64]) -> float:
    """Return the mean squared distance from a row to the mean of its cluster."""
    n = len(clusters)
    sums = csr_matrix((np.ones(n, np.float32), (clusters, np.arange(n)))) @ x
    total = np.einsum("ij,ij->i", x, x).sum(dtype=np.float64)
    return float((total - ((sums.astype(np.float64) ** 2).sum(axis=1) / np.bincount(clusters)).sum()) / n)
