"""The time of both splits beside Faiss at each node, on a million vectors."""

from __future__ import annotations

import numpy as np

import datasets
import scores
from harness import Run, binary, publish, timed
from peers import OUT, theirs

FANOUT = 16
DEPTH = 3


def main() -> None:
    path, centres = datasets.blobs(1_000_000, 512)

    def ours(split: str) -> Run:
        command = (binary(), "cluster", path, "--fanout", FANOUT, "--depth", DEPTH, "--split", split, "--out", OUT)
        return min((timed(*command) for _ in range(3)), key=lambda run: run.seconds)

    rows = []
    base = 0.0
    for name in ("subjects", "even", "Faiss"):
        run = theirs("faiss", path, FANOUT) if name == "Faiss" else ours(name)
        base = base or run.seconds
        leaves = scores.level(np.load(OUT), DEPTH)
        times = [f"{run.seconds:.2f}", f"{run.seconds / base:.1f}", f"{run.cpu_seconds:.2f}"]
        rows.append([name, *times, scores.purity(centres, leaves), scores.purity(leaves, centres)])
    publish("benchmarks.md", "splits", ["", "seconds", "times subjects", "CPU seconds", "purity", "whole"], rows)


if __name__ == "__main__":
    main()
