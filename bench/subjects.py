"""The split by subject beside the even split and Ward's linkage, and a collection grown subject by subject."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.neighbors import NearestNeighbors

import scores
from datasets import fresh
from harness import DATA, WORK, espalier, publish

VECTORS = DATA / "vectors"
SEEDS = range(5)
STEPS = 20
MEASURES = ["top purity", "whole", "neighbours kept", "leaf purity", "leaves", "mean depth", "findability"]


@dataclass(frozen=True)
class Collection:
    """Pictures with their classes and, unless the built-in descriptor is to be used, their vectors."""

    paths: NDArray[np.str_]
    classes: NDArray[np.str_]
    vectors: NDArray[Any] | None

    def take(self, rows: NDArray[np.int64]) -> Collection:
        return Collection(self.paths[rows], self.classes[rows], None if self.vectors is None else self.vectors[rows])

    def build(self, index: Path, *flags: object) -> None:
        """Bring an index up to date with these pictures."""
        table = WORK / "subjects.csv"
        with table.open("w", newline="") as file:
            csv.writer(file).writerows([("path", "class"), *zip(self.paths, self.classes, strict=True)])
        if self.vectors is not None:
            np.save(WORK / "subjects.npy", self.vectors)
            flags += ("--vectors", WORK / "subjects.npy", "--thumb-size", 16)
        espalier("build", table, "--root", VECTORS, "--index", index, "--text-weight", 0, *flags)


def load(name: str, *, model: bool = True) -> Collection:
    with (VECTORS / f"{name}.csv").open(newline="") as file:
        paths, classes = np.array([(row["path"], row["class"]) for row in csv.DictReader(file)]).T
    return Collection(paths, classes, np.load(VECTORS / f"{name}.npy") if model else None)


def by_subject(pictures: Collection, seed: int) -> list[NDArray[np.int64]]:
    """Return the rows of each class, with the classes in a random order."""
    names = np.random.default_rng(seed).permutation(np.unique(pictures.classes))
    return [np.flatnonzero(pictures.classes == name) for name in names]


def measure(index: Path) -> list[float]:
    """Return the MEASURES, and then the number of groups at the top."""
    quality = espalier("eval", "--labels", "class", "--index", index)
    top = quality["levels"][0]
    bottom = quality["levels"][-1]
    shares = [top["purity"], top["whole"], top["neighbours_kept"], bottom["purity"]]
    return [*shares, bottom["clusters"], quality["mean_depth"], quality["findability"], top["clusters"]]


def ward(index: Path, classes_by_path: dict[str, str], groups: int, leaves: int) -> list[object]:
    """Cut SciPy's Ward linkage of an index's vectors, with no bound on sizes, into as many groups and leaves."""
    espalier("export", "--index", index, "--format", "npy", "--out", fresh_file("tree.npy"))
    espalier("export", "--index", index, "--format", "paths", "--out", fresh_file("tree.txt"))
    x = np.load(WORK / "tree.npy")
    classes = [classes_by_path[str(Path(line).resolve())] for line in (WORK / "tree.txt").read_text().splitlines()]
    merges = linkage(x, "ward")
    top = fcluster(merges, groups, "maxclust")
    neighbours = NearestNeighbors(n_neighbors=10).fit(x).kneighbors(return_distance=False)
    kept = float(np.mean(top[neighbours] == top[:, None]))
    leaf_purity = scores.purity(classes, fcluster(merges, leaves, "maxclust"))
    whole = scores.purity(top, classes)  # purity with the roles exchanged
    return [scores.purity(classes, top), whole, kept, leaf_purity, leaves, "", ""]


def fresh_file(name: str) -> Path:
    (WORK / name).unlink(missing_ok=True)
    return WORK / name


def compare(name: str, pictures: Collection) -> list[list[object]]:
    index = fresh("index-subjects")
    rows: list[list[object]] = []
    for split in ("even", "subjects"):
        runs = []
        for seed in SEEDS:
            pictures.build(index, "--split", split, "--seed", seed)
            runs.append(measure(index))
        *shares, leaves, depth, findability, groups = map(float, np.mean(runs, axis=0))
        rows.append([name, split, *shares, round(leaves), f"{depth:.2f}", findability])
    paths = (str((VECTORS / path).resolve()) for path in pictures.paths)
    classes = dict(zip(paths, pictures.classes, strict=True))
    return [*rows, [name, "Ward", *ward(index, classes, round(groups), round(leaves))]]


def growth(name: str, pictures: Collection) -> list[list[object]]:
    grown = []
    at_once = []
    for seed in SEEDS:
        index = fresh("index-subjects")
        order = np.concatenate(by_subject(pictures, seed))
        for step in range(1, STEPS + 1):
            pictures.take(order[: len(order) * step // STEPS]).build(index, "--seed", seed)
        grown.append(measure(index))
        espalier("build", "--index", index, "--rebuild")
        at_once.append(measure(index))
    kinds = {"grown": grown, "built at once": at_once}
    return [[name, kind, *map(float, np.mean(runs, axis=0)[:4])] for kind, runs in kinds.items()]


def main() -> None:
    whole = load("corel5k")
    steep = np.concatenate([rows[: 250 // rank] for rank, rows in enumerate(by_subject(whole, 0), 1)])
    lopsided = {"Corel-1K, lopsided": load("corel1k-lopsided"), "Corel-5K, lopsided": load("corel5k-lopsided")}
    collections = lopsided | {
        "Corel-5K, cut to 250/rank": whole.take(steep),
        "Corel-5K": whole,
        "Corel-1K, lopsided, descriptor": load("corel1k-lopsided", model=False),
    }
    rows = [row for name, pictures in collections.items() for row in compare(name, pictures)]
    publish("quality.md", "subjects", ["pictures", "split", *MEASURES], rows)
    rows = [row for name, pictures in lopsided.items() for row in growth(name, pictures)]
    publish("quality.md", "growth", ["pictures", "tree", *MEASURES[:4]], rows)


if __name__ == "__main__":
    main()
