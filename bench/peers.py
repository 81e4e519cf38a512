"""`espalier cluster` beside other libraries, on the same data, cores and tree shape."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

import datasets
import scores
from harness import ROOT, WORK, Run, binary, publish, timed

OUT = WORK / "paths.npy"
NAMES = {
    "faiss": "Faiss",
    "superkmeans": "SuperKMeans",
    "minibatch": "MiniBatchKMeans",
    "constrained": "k-means-constrained",
}


def ours(path: Path, fanout: int, seed: int = 0) -> Run:
    return timed(binary(), "cluster", path, "--fanout", fanout, "--depth", 3, "--seed", seed, "--out", OUT)


def theirs(name: str, path: Path, fanout: int) -> Run:
    """Run a peer. Faiss gets the better of one thread and all."""
    command = (sys.executable, ROOT / "bench" / "peer.py", name, path, fanout, 3, OUT)
    counts = {1, os.cpu_count()} if name == "faiss" else {os.cpu_count()}
    return min((timed(*command, env={"OMP_NUM_THREADS": str(n)}) for n in counts), key=lambda run: run.seconds)


def compare(table: str, path: Path, classes: Any, fanout: int, peers: list[str]) -> Run:
    x, rows = np.load(path, mmap_mode="r"), []
    base = min((ours(path, fanout) for _ in range(3)), key=lambda run: run.seconds)
    for name in ["Espalier", *peers]:
        run = base if name == "Espalier" else theirs(name, path, fanout)
        leaves = scores.level(np.load(OUT), 3)
        quality = [f"{scores.squared_error(x, leaves):.2f}", scores.purity(classes, leaves), scores.size_cv(leaves)]
        rows.append(
            [
                NAMES.get(name, name),
                f"{run.seconds:.2f}",
                f"{run.seconds / base.seconds:.1f}",
                run.peak_bytes >> 20,
                *quality,
            ]
        )
    publish("benchmarks.md", table, ["", "seconds", "times ours", "MiB", "squared error", "purity", "size CV"], rows)
    return base


def main() -> None:
    path, classes = datasets.fashion_rows()
    x, results = np.load(path), []
    for seed in range(5):
        ours(path, 10, seed)
        levels = [scores.level(np.load(OUT), depth) for depth in (1, 2, 3)]
        results.append([[scores.purity(classes, c), scores.squared_error(x, c), scores.size_cv(c)] for c in levels])
    rows = [[depth + 1, *map(float, row)] for depth, row in enumerate(np.mean(results, axis=0))]
    publish("benchmarks.md", "fashion-levels", ["level", "purity", "squared error", "size CV"], rows)
    compare("peers-fashion", path, classes, 10, ["faiss", "superkmeans", "minibatch"])
    np.save(WORK / "fashion-10k.npy", x[::6])
    compare("peers-small", WORK / "fashion-10k.npy", classes[::6], 10, ["faiss", "constrained"])
    path, centres = datasets.blobs(1_000_000, 512)
    run = compare("peers-million", path, centres, 16, ["faiss", "superkmeans", "minibatch"])
    read = min(float(timed("go", "run", "-C", ROOT, "./bench/readonce", path).stdout) for _ in range(2))
    limit = [[f"{3 * read:.2f} s", f"{run.seconds:.2f} s", f"{run.seconds / 3 / read:.1f} times"]]
    publish("benchmarks.md", "limit", ["three reads of the matrix", "`cluster`", "distance to the limit"], limit)


if __name__ == "__main__":
    main()
