"""The data that the benchmarks run on, prepared once under the work folder."""

from __future__ import annotations

import gzip
import shutil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from harness import DATA, WORK

FASHION = Path("/usr/share/datasets/fashion-mnist")
GARMENTS = "t-shirt trousers pullover dress coat sandal shirt sneaker bag boot".split()
COREL1K = DATA / "images" / "corel1k"
COREL5K = DATA / "images" / "corel5k"


def fashion(*parts: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return Fashion-MNIST's 28 x 28 pictures and classes: "train", "t10k" or both."""

    def read(name: str, skip: int) -> NDArray[np.uint8]:
        files = (FASHION / f"{part}-{name}-ubyte.gz" for part in parts)
        return np.concatenate([np.frombuffer(gzip.decompress(f.read_bytes()), np.uint8, offset=skip) for f in files])

    return read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8)


def fashion_rows() -> tuple[Path, NDArray[np.uint8]]:
    """Return a file of the 60,000 training rows in 0..1, sorted by class, and their classes."""
    pictures, classes = fashion("train")
    order = np.argsort(classes, kind="stable")
    path = WORK / "fashion.npy"
    if not path.exists():
        np.save(path, pictures[order].reshape(len(order), -1).astype(np.float32) / 255)
    return path, classes[order]


def fashion_pictures(count: int = 70_000) -> Path:
    """Return a folder of Fashion-MNIST as PNG files, a folder for each class."""
    folder = WORK / f"fashion-{count}"
    if not folder.exists():
        pictures, classes = fashion("train", "t10k")
        for i in range(count):
            path = folder / GARMENTS[classes[i]] / f"{i}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pictures[i]).save(path)
    return folder


def blobs(rows: int, cols: int) -> tuple[Path, NDArray[np.int64]]:
    """Return a file of vectors scattered round 2,000 centres, and each one's centre."""
    rng = np.random.default_rng(1)
    centres = rng.standard_normal((2000, cols), dtype=np.float32)
    classes = rng.integers(len(centres), size=rows)
    path = WORK / f"blobs-{rows}x{cols}.npy"
    if not path.exists():
        out = np.lib.format.open_memmap(path, "w+", np.float32, (rows, cols))
        for start in range(0, rows, 100_000):
            part = classes[start : start + 100_000]
            out[start : start + len(part)] = centres[part] + rng.standard_normal((len(part), cols), dtype=np.float32)
        out.flush()
    return path, classes


def fresh(name: str) -> Path:
    """Return a path under the work folder where nothing is."""
    shutil.rmtree(WORK / name, ignore_errors=True)
    return WORK / name
