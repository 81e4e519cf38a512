"""The claims of the balanced-clustering paper, tried on Corel and Fashion-MNIST."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import v_measure_score

import datasets
import scores
from harness import ROOT, WORK, binary, publish, timed
from pictures import flat, vectors

SEEDS = range(5)
BETAS = [0, 0.1, 0.2, 0.4, 0.6, 0.8, 1]


def fscl(x: Any, k: int, seed: int) -> Any:
    """Multiplicative frequency-sensitive competitive learning: the least n_k * d wins, online."""
    rng = np.random.default_rng(seed)
    centres, wins, labels = x[rng.choice(len(x), k, replace=False)], np.ones(k), np.zeros(len(x), np.int64)
    for i in np.concatenate([rng.permutation(len(x)) for _ in range(3)]):
        c = labels[i] = np.argmin(wins * np.linalg.norm(centres - x[i], axis=1))
        wins[c] += 1
        centres[c] += (x[i] - centres[c]) / wins[c]
    return labels


def measure(classes: Any, runs: list[Any]) -> list[float]:
    """Return the mean purity, V-measure and size CV of some runs, and the deviation of the V-measure."""
    all_scores = np.array(
        [
            [scores.purity(classes, c), v_measure_score(classes, c), scores.size_cv(scores.level(c[:, None], 1))]
            for c in runs
        ]
    )
    return [*map(float, all_scores.mean(axis=0)), float(all_scores[:, 1].std())]


def main() -> None:
    pixels, garments = datasets.fashion_rows()
    np.save(WORK / "fashion-5k.npy", np.load(pixels)[::12])
    sets: dict[str, tuple[Path, Any, int]] = {
        "Corel-1K": (*vectors("corel1k", datasets.COREL1K, "--text-weight", 0), 10),
        "Corel-5K": (*vectors("corel5k", datasets.COREL5K, "--text-weight", 0), 50),
        "Fashion-MNIST": (WORK / "fashion-5k.npy", garments[::12], 10),
    }
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    methods, levels = [], []
    for name, (path, classes, k) in sets.items():
        sweep = [measure(classes, [flat(path, k, seed, "--balance", beta) for seed in SEEDS]) for beta in BETAS]
        for panel, column, title in (panels[0], 0, "purity"), (panels[1], 2, "size CV"):
            panel.plot(BETAS, [row[column] for row in sweep], marker="o", label=name)
            panel.set(xlabel="beta", ylabel=title)
        x = np.load(path)
        ward = linkage(x, "ward")
        single = {beta: [flat(path, k, seed, "--balance", beta, "--effort", 12) for seed in SEEDS] for beta in (0, 0.4)}
        methods += [
            [name, "bo-k-means, beta 0.4", *sweep[3]],
            [name, "plain k-means", *sweep[0]],
            [name, "bo-k-means, one start", *measure(classes, single[0.4])],
            [name, "plain k-means, one start", *measure(classes, single[0])],
            [name, "multiplicative FSCL", *measure(classes, [fscl(x, k, seed) for seed in SEEDS])],
            [name, "agglomerative (Ward)", *measure(classes, [fcluster(ward, k, "maxclust")])],
        ]
        trees = []
        for seed in SEEDS:
            timed(binary(), "cluster", path, "--fanout", 5, "--depth", 3, "--seed", seed, "--out", WORK / "paths.npy")
            trees.append(np.load(WORK / "paths.npy"))
        for depth in 1, 2, 3:
            top_down = measure(classes, [scores.level(paths, depth) for paths in trees])
            bottom_up = measure(classes, [fcluster(ward, 5**depth, "maxclust")])
            levels.append([name, 5**depth, top_down[0], bottom_up[0], top_down[2], bottom_up[2]])
    panels[1].legend()
    figure.savefig(ROOT / "docs" / "images" / "beta.png", dpi=100)
    publish(
        "paper.md",
        "methods",
        ["data", "method", "purity", "V-measure", "size CV", "V-measure's deviation over seeds"],
        methods,
    )
    publish(
        "paper.md",
        "levels",
        ["data", "groups", "purity, ours", "purity, Ward", "size CV, ours", "size CV, Ward"],
        levels,
    )

    # SciPy's distances on all 784 pixels would take minutes, so both get means of 4 x 4.
    x = np.load(pixels)[::2].reshape(-1, 7, 4, 7, 4).mean(axis=(2, 4)).reshape(-1, 49)
    np.save(WORK / "fashion-30k.npy", x)
    ours = timed(
        binary(), "cluster", WORK / "fashion-30k.npy", "--fanout", 10, "--depth", 4, "--out", WORK / "paths.npy"
    ).seconds
    began = time.perf_counter()
    linkage(x, "ward")
    theirs = time.perf_counter() - began
    publish(
        "paper.md",
        "speed",
        ["`cluster`, 10 x 10 x 10 x 10", "SciPy's Ward", "ratio"],
        [[f"{ours:.2f} s", f"{theirs:.0f} s", round(theirs / ours)]],
    )


if __name__ == "__main__":
    main()
