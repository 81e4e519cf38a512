"""The quality of the built-in vectors, of updates, of similar pictures and of stacks."""

from __future__ import annotations

import json
import random
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import datasets
import scores
from datasets import COREL1K, COREL5K, fresh
from harness import DATA, ROOT, WORK, binary, espalier, publish, timed


def items(index: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in timed(binary(), "export", "--index", index, "--out", "-").stdout.splitlines()]


def vectors(name: str, source: Path, *flags: object) -> tuple[Path, list[str]]:
    """Index a collection without its paths' words. Return its vectors and its pictures' folders."""
    index, path = WORK / f"index-{name}", WORK / f"vectors-{name}.npy"
    espalier("build", source, "--index", index, "--rebuild", "--path-text=false", *flags)
    espalier("export", "--index", index, "--format", "npy", "--out", path)
    return path, [Path(item["source"]).parent.name for item in items(index)]


def flat(path: Path, k: int, seed: int, *flags: object) -> Any:
    timed(binary(), "cluster", path, "--fanout", k, "--seed", seed, "--out", WORK / "flat.npy", *flags)
    return np.load(WORK / "flat.npy")[:, 0]


def purity(name: str, source: Path, k: int, *flags: object) -> float:
    path, classes = vectors(name, source, *flags)
    return float(np.mean([scores.purity(classes, flat(path, k, seed)) for seed in range(5)]))


def growth() -> list[list[object]]:
    """Grow Corel-5K from a tenth in 20 steps, theme by theme, and then add 5 pictures."""
    folder, grown, anew = fresh("growing"), fresh("index-grown"), fresh("index-anew")
    paths = sorted(COREL5K.glob("images/*/*"))
    done = 0
    for end in np.linspace(len(paths) // 10, len(paths), 21).astype(int):
        for path in paths[done:end]:
            (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder / path.parent.name)
        done = end
        espalier("build", folder, "--index", grown, "--path-text=false")
        espalier("verify", "--index", grown)
    espalier("build", folder, "--index", anew, "--path-text=false")
    leaf = [espalier("eval", "--labels", "folder", "--index", index)["levels"][-1]["purity"] for index in (grown, anew)]
    before = {item["id"]: item["node"] for item in items(anew)}
    for path in sorted(COREL1K.glob("*/*"))[::200]:
        shutil.copy(path, folder)
    decoded = espalier("build", "--index", anew)["decoded"]
    stayed = float(np.mean([before[item["id"]] in item["branch"] for item in items(anew) if item["id"] in before]))
    return [
        ["leaf purity, grown", leaf[0]],
        ["leaf purity, built at once", leaf[1]],
        ["decoded on adding 5", decoded],
        ["share still under their leaf's id", stayed],
    ]


def stacks() -> list[list[object]]:
    """Hide a changed copy of 500 photos among Corel-1K and Corel-5K, beside 120 pages of typed text."""
    folder, index, rng = fresh("copies"), fresh("index-copies"), random.Random(1)
    folder.mkdir()
    originals = rng.sample(sorted(COREL1K.glob("*/*")), 300) + rng.sample(sorted(COREL5K.glob("images/*/*")), 200)
    for i, path in enumerate(originals):
        picture, scale = Image.open(path).convert("RGB"), rng.choice([0.4, 0.5, 0.75, 1, 1.5])
        resized = picture.resize((round(picture.width * scale), round(picture.height * scale)), rng.choice([1, 2, 3]))
        resized.save(folder / f"copy-{i}.{rng.choice(['jpg', 'jpg', 'webp'])}", quality=rng.choice([40, 60, 75, 90]))
    words = (DATA / "text" / "coarsewsd" / "bank" / "test.data.txt").read_text().split()
    for i in range(120):
        page, size = Image.new("L", (1240, 1754), 250), [14, 22, 30][i % 3]
        for line in range(1500 // (size + 8)):
            ImageDraw.Draw(page).text(
                (120, 120 + line * (size + 8)), " ".join(rng.sample(words, 40)), 20, ImageFont.load_default(size)
            )
        page.paste(250, (1120, 0, 1240, 1754))
        page.save(folder / f"page-{i}.png")
    espalier("build", folder, COREL1K, COREL5K, "--index", index)
    same = {str(folder / f"copy-{i}"): str(path.with_suffix("")) for i, path in enumerate(originals)}
    found = [
        [str(Path(item["source"]).with_suffix("")) for item in stack["items"]]
        for stack in espalier("duplicates", "--index", index)["stacks"]
    ]
    right = sum(same.get(name) in stack for stack in found for name in stack)
    wrong = [name for stack in found if len({same.get(name, name) for name in stack}) > 1 for name in stack]
    pages = sum("page-" in name for name in wrong)
    return [
        ["copies stacked", f"{right} of 500"],
        ["distinct photos stacked", f"{len(wrong) - pages} of 5,999"],
        ["pages of text stacked", f"{pages} of 120"],
    ]


def lookalikes() -> list[list[object]]:
    """Make pairs that are not copies, with no metadata: frames of bursts, and forms that differ in one digit."""
    folder, index, rng = fresh("lookalikes"), fresh("index-lookalikes"), random.Random(2)
    folder.mkdir()
    for i, path in enumerate(rng.sample(sorted(COREL1K.glob("*/*")), 60)):
        photo = Image.open(path).convert("RGB")
        left = rng.randrange(20, photo.width - 40)
        for frame in range(2):
            shift = frame if i % 2 else 0  # either the camera moves by a pixel, or a bird by five
            shot = photo.crop((shift, 0, photo.width - 1 + shift, photo.height))
            if i % 2 == 0:
                ImageDraw.Draw(shot).circle((left + 5 * frame, 40), 3, "black", "white")
            shot.save(folder / f"burst-{i}-{frame}.jpg", quality=85)
    for i in range(30):
        form = Image.new("L", [(1920, 1080), (1240, 1754)][i % 2], 250)
        font = ImageFont.load_default(rng.choice([11, 14, 18]))
        for line in range(20):
            ImageDraw.Draw(form).text(
                (100, 100 + 40 * line), f"Item {rng.getrandbits(rng.randrange(20, 200))}", 20, font
            )
        for digit in rng.choice(["38", "68", "56", "08"]):
            filled = form.copy()
            ImageDraw.Draw(filled).text((800, 1000), f"Total 12{digit}4.00", 20, font)
            filled.save(folder / f"form-{i}-{digit}.{['png', 'jpg', 'jpg'][i % 3]}", quality=75)
    espalier("build", folder, "--index", index)
    names = [item["name"] for stack in espalier("duplicates", "--index", index)["stacks"] for item in stack["items"]]
    return [
        ["frames of bursts stacked", f"{sum(name.startswith('burst') for name in names)} of 120"],
        ["forms stacked", f"{sum(name.startswith('form') for name in names)} of 60"],
    ]


def main() -> None:
    table = COREL5K / "keywords.tsv"
    purities = [
        ["Corel-1K", 10, "pixels", purity("corel1k", COREL1K, 10, "--text-weight", 0)],
        [
            "Fashion-MNIST, 70,000 PNG files",
            10,
            "pixels",
            purity("fashion", datasets.fashion_pictures(), 10, "--text-weight", 0),
        ],
        *(
            ["Corel-5K", 50, name, purity("keywords", table, 50, "--text-weight", w)]
            for name, w in [("pixels", 0), ("keywords", 1), ("both (the default)", 0.5)]
        ),
    ]
    publish("quality.md", "purity", ["pictures", "groups", "vectors", "purity"], purities)
    lines = timed("go", "run", "-C", ROOT, "./bench/nearest", WORK / "vectors-fashion.npy").stdout
    publish("quality.md", "nearest", ["recall at 10", "tree", "brute force", "ratio"], [lines.split()])
    findable = [
        [name, espalier("eval", "--index", WORK / f"index-{name}")["findability"]]
        for name in ("corel1k", "keywords", "fashion")
    ]
    publish("quality.md", "findability", ["index", "findability"], findable)
    publish("quality.md", "updates", ["", ""], growth())
    publish("quality.md", "stacks", ["", ""], stacks() + lookalikes())


if __name__ == "__main__":
    main()
