"""A whole build beside vipsthumbnail, memory on huge drawings, and files that Python writes."""

from __future__ import annotations

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow
import pyarrow.parquet
import webdataset

from datasets import COREL1K, fresh
from harness import DATA, binary, espalier, publish, timed

EXIF_SECONDS = re.compile(rb"(?<=\d{4}:\d\d:\d\d \d\d:\d\d:)\d\d")


def vips_seconds(paths: list[Path]) -> float:
    """Time one single-threaded process for each core, which is vips at its fastest."""
    cores, out, began = os.cpu_count() or 1, fresh("thumbs"), time.perf_counter()
    out.mkdir()
    with ThreadPoolExecutor(cores) as pool:
        list(
            pool.map(
                lambda i: timed(
                    "vipsthumbnail", "-s", 256, "-o", out / "%s.jpg", *paths[i::cores], env={"VIPS_CONCURRENCY": "1"}
                ),
                range(cores),
            )
        )
    return time.perf_counter() - began


def check_python_files() -> None:
    folder, pictures = fresh("written"), sorted(COREL1K.glob("*/*"))[::100]
    folder.mkdir()
    with webdataset.TarWriter(str(folder / "shard.tar")) as shard:
        for i, path in enumerate(pictures):
            shard.write(
                {
                    "__key__": f"{i:06}",
                    "jpg": path.read_bytes(),
                    "txt": path.parent.name,
                    "cls": i,
                    "json": {"origin": "corel"},
                }
            )
    rows = [{"image": {"bytes": path.read_bytes(), "path": path.name}, "text": path.parent.name} for path in pictures]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), folder / "data.parquet")
    index = fresh("index")
    assert espalier("build", folder, "--index", index)["items"] == 20
    assert [espalier("search", query, "--index", index)["total"] for query in ("horses", "origin:corel cls:3")] == [
        2,
        1,
    ]


def camera_photos(name: str, retime: bool) -> Path:
    """Write each camera photo 40 times. With times of their own they are shots; without, copies to confirm."""
    folder = fresh(name)
    folder.mkdir()
    for path in (DATA / "images" / "camera").iterdir():
        data = path.read_bytes()
        for i in range(40):
            shot = EXIF_SECONDS.sub(b"%02d" % i, data) if retime else data
            (folder / f"{i}-{path.name}").write_bytes(shot + bytes([i]))  # a last byte keeps them from being one file
    return folder


def main() -> None:
    check_python_files()
    rows = []
    for name, folder in (
        ("200 camera JPEGs: 5 scenes, each shot at 40 times", camera_photos("camera", retime=True)),
        ("200 camera JPEGs: 5 photos, 40 near copies of each", camera_photos("camera-copies", retime=False)),
        ("Corel-1K", COREL1K),
    ):
        paths = sorted(folder.rglob("*.jpg"))
        ours = min(timed(binary(), "build", folder, "--index", fresh("index")).seconds for _ in range(3))
        theirs = min(vips_seconds(paths) for _ in range(3))
        rows.append([name, round(len(paths) / ours), round(len(paths) / theirs), f"{theirs / ours:.2f}"])
    publish("benchmarks.md", "decoding", ["pictures a second", "`espalier build`", "`vipsthumbnail`", "ratio"], rows)
    index = fresh("index-clipart")
    run, info = (
        timed(binary(), "build", "/usr/share/openclipart/png", "--index", index),
        espalier("info", "--index", index),
    )
    publish(
        "benchmarks.md",
        "clipart",
        ["pictures", "skipped", "seconds", "peak MiB"],
        [[info["items"], info["skipped"], round(run.seconds), run.peak_bytes >> 20]],
    )


if __name__ == "__main__":
    main()
