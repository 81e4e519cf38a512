"""Build, serve, update and verify a million pictures, and build a tree over ten million vectors."""

from __future__ import annotations

import json
import os
import shutil
import time
import urllib.request
from pathlib import Path

import datasets
import million
from datasets import COREL1K, fresh
from harness import ROOT, WORK, binary, espalier, own_memory, publish, started, timed


def serve(index: Path) -> dict[str, str]:
    starts = []
    for attempt in range(9):
        began = time.perf_counter()
        with started(binary(), "serve", "--index", index, "--addr", "127.0.0.1:0") as server:
            assert server.stdout
            url = server.stdout.readline().split()[1]
            urllib.request.urlopen(url + "api/v1/nodes/root").read()
            starts.append(time.perf_counter() - began)
            if attempt == 8:
                load: dict[str, str] = json.loads(timed("go", "run", "-C", ROOT, "./bench/load", url).stdout)
                load["server, MiB"] = str(own_memory(server.pid) >> 20)
    return {"start-up to the first node, ms": f"{1000 * sorted(starts)[4]:.0f}"} | load


def measure(count: int) -> dict[str, str]:
    folder, table = million.collection(count)
    index, more = fresh(f"index-{count}"), folder / "more"
    shutil.rmtree(more, ignore_errors=True)
    build = timed(binary(), "build", folder, table, "--index", index)
    info = espalier("info", "--index", index)
    shutil.copytree(COREL1K / "food", more)
    more.chmod(0o755)
    update = timed(binary(), "build", "--index", index)
    shutil.rmtree(more)
    return {
        "build, s": f"{build.seconds:.1f}",
        "build, peak MiB": str(build.peak_bytes >> 20),
        "bytes a picture, all but thumbnails": str((info["bytes"] - info["thumb_bytes"]) // count),
        "levels": str(info["depth"]),
        "adding 100, s": f"{update.seconds:.1f}",
        "adding 100, share of the build": f"{update.seconds / build.seconds:.1%}",
        "verify, s": f"{timed(binary(), 'verify', '--index', index).seconds:.1f}",
    } | serve(index)


def main() -> None:
    counts = [10_000, 100_000, 1_000_000]
    columns = [measure(count) for count in counts]
    publish(
        "benchmarks.md",
        "scale",
        ["pictures", *(f"{count:,}" for count in counts)],
        [[name, *(c[name] for c in columns)] for name in columns[0]],
    )
    path, _ = datasets.blobs(10_000_000, 128)
    os.sync()
    command = (binary(), "cluster", path, "--fanout", 16, "--depth", 4, "--out", WORK / "paths.npy")
    runs = {"by default": timed(*command), "`--memory 2GiB`, which spills": timed(*command, "--memory", "2GiB")}
    publish(
        "benchmarks.md",
        "ten-million",
        ["", "seconds", "peak MiB"],
        [[name, f"{run.seconds:.1f}", run.peak_bytes >> 20] for name, run in runs.items()],
    )


if __name__ == "__main__":
    main()
