"""Builds with real models on Corel-1K under meaningless names, beside Python's onnxruntime."""

from __future__ import annotations

import json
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
from harness import ROOT, WORK, binary, espalier, publish, timed
from pictures import flat, items

MODELS = Path(os.environ["ESPALIER_TEST_MODELS"])
# Each query, and the class that is right for it.
QUERIES = {
    "elephant": "elephants",
    "bus": "buses",
    "horse": "horses",
    "people relaxing by the sea": "beach",
    "ancient ruins": "buildings",
    "snow on high peaks": "mountains",
}
NONSENSE = "snorfle,brimbat quoo,dkfjgh,vexnor,plimsy wug,tttt yyy,oogle boogle,zentrap,mnbvc lkj,frumious glap"


def python_seconds(model: Path, paths: list[Path]) -> float:
    """Embed as one would in Python: Pillow in threads, and batches on every core."""
    began = time.perf_counter()
    session = onnxruntime.InferenceSession(next(model.glob("vision_model*.onnx")))
    config = json.loads((model / "preprocessor_config.json").read_text())
    mean, deviation = (np.array(config[name], np.float32) for name in ("image_mean", "image_std"))

    def prepare(path: Path) -> Any:
        picture = Image.open(path).convert("RGB")
        width, height = (side * 256 // min(picture.size) if "crop_pct" in config else 224 for side in picture.size)
        left, top = (width - 224) // 2, (height - 224) // 2
        picture = picture.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + 224, top + 224))
        return ((np.asarray(picture, np.float32) / 255 - mean) / deviation).transpose(2, 0, 1)

    with ThreadPoolExecutor() as pool:
        for start in range(0, len(paths), 8):
            session.run(None, {"pixel_values": np.stack(list(pool.map(prepare, paths[start : start + 8])))})
    return time.perf_counter() - began


def measure(model: Path, folder: Path, classes: dict[str, str]) -> dict[str, object]:
    index = fresh(f"index-{model.name}")
    espalier("build", folder / "IMG_0000.jpg", "--index", fresh("index"), "--model", model)  # learns the vocabulary
    ours = timed(binary(), "build", folder, "--index", index, "--model", model).seconds
    theirs = python_seconds(model, sorted(folder.iterdir()))
    espalier("export", "--index", index, "--format", "npy", "--out", WORK / "model.npy")
    truth = [classes[item["name"]] for item in items(index)]
    purities = [scores.purity(truth, flat(WORK / "model.npy", 10, seed)) for seed in range(5)]
    column: dict[str, object] = {"purity at 10 groups, mean of 5 seeds": float(np.mean(purities))}
    for query, right in QUERIES.items():
        hits = espalier("search", query, "--limit", 20, "--index", index)["hits"]
        column[f'right in the first 20 for "{query}"'] = sum(classes[hit["name"]] == right for hit in hits)
    totals = [espalier("search", query, "--index", index)["total"] for query in NONSENSE.split(",")]
    return column | {
        "hits for ten nonsense queries together": sum(totals),
        "pictures a second, whole build": f"{len(classes) / ours:.1f}",
        "pictures a second, onnxruntime with Pillow": f"{len(classes) / theirs:.1f}",
    }


def main() -> None:
    siglip = MODELS / "siglip8"
    if not siglip.exists():
        python = ROOT / ".ci" / "tools" / "conda" / "bin" / "python"
        timed(python, ROOT / "scripts" / "export_model.py", "google/siglip-base-patch16-224", siglip, "--quantize")
    folder, classes = fresh("unnamed"), {}
    folder.mkdir()
    for i, path in enumerate(random.Random(1).sample(sorted(COREL1K.glob("*/*")), 1000)):
        classes[f"IMG_{i:04}.jpg"] = path.parent.name
        shutil.copy(path, folder / f"IMG_{i:04}.jpg")
    columns = [measure(model, folder, classes) for model in (siglip, MODELS / "resnet-50")]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    publish("models.md", "models", ["", "SigLIP B/16, 8 bits", "ResNet-50"], rows)


if __name__ == "__main__":
    main()
