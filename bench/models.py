"""A build with ResNet-50 on Corel-1K under meaningless names, beside Python's onnxruntime."""

from __future__ import annotations

import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from PIL import Image

import scores
from datasets import COREL1K, fresh
from harness import WORK, binary, espalier, publish, timed
from pictures import flat, items

MODEL = Path(os.environ["ESPALIER_TEST_MODELS"]) / "resnet-50"


def python_seconds(paths: list[Path]) -> float:
    """Embed as one would in Python: Pillow in threads, and batches on every core."""
    began = time.perf_counter()
    session = onnxruntime.InferenceSession(MODEL / "vision_model.onnx")

    def prepare(path: Path) -> Any:
        picture = Image.open(path).convert("RGB")
        width, height = (side * 256 // min(picture.size) for side in picture.size)
        left, top = (width - 224) // 2, (height - 224) // 2
        pixels = np.asarray(
            picture.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + 224, top + 224)),
            np.float32,
        )
        return (
            (pixels / 255 - np.array([0.485, 0.456, 0.406], np.float32)) / np.array([0.229, 0.224, 0.225], np.float32)
        ).transpose(2, 0, 1)

    with ThreadPoolExecutor() as pool:
        for start in range(0, len(paths), 8):
            session.run(None, {"pixel_values": np.stack(list(pool.map(prepare, paths[start : start + 8])))})
    return time.perf_counter() - began


def main() -> None:
    folder, index, classes = fresh("unnamed"), fresh("index-model"), {}
    folder.mkdir()
    for i, path in enumerate(random.Random(1).sample(sorted(COREL1K.glob("*/*")), 1000)):
        classes[f"IMG_{i:04}.jpg"] = path.parent.name
        shutil.copy(path, folder / f"IMG_{i:04}.jpg")
    ours = timed(binary(), "build", folder, "--index", index, "--model", MODEL).seconds
    theirs = python_seconds(sorted(folder.iterdir()))
    espalier("export", "--index", index, "--format", "npy", "--out", WORK / "model.npy")
    truth = [classes[item["name"]] for item in items(index)]
    rows: list[list[object]] = [
        [
            "purity at 10 groups, mean of 5 seeds",
            float(np.mean([scores.purity(truth, flat(WORK / "model.npy", 10, seed)) for seed in range(5)])),
        ]
    ]
    for word in "elephant", "bus", "horse":
        hits = espalier("search", word, "--limit", 20, "--index", index)["hits"]
        rows.append(
            [f'right among the first 20 for "{word}"', sum(classes[hit["name"]].startswith(word) for hit in hits)]
        )
    rows += [
        ["pictures a second, whole build", f"{1000 / ours:.1f}"],
        ["pictures a second, onnxruntime with Pillow", f"{1000 / theirs:.1f}"],
    ]
    publish("models.md", "resnet", ["", ""], rows)


if __name__ == "__main__":
    main()
