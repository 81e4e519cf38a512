"""The extraction rate of one worker and of two, with a thread each."""

from __future__ import annotations

import contextlib
import shutil
import socket
import subprocess
import time

from datasets import COREL1K, fresh
from harness import ROOT, WORK, publish, started, timed

FLEET, COPIES = WORK / "espalier-fleet", 8


def main() -> None:
    timed("go", "build", "-C", ROOT, "-o", FLEET, "./cmd/espalier-fleet")
    folder, rates = fresh("fleet-pictures"), []
    for i in range(COPIES):
        shutil.copytree(COREL1K, folder / str(i))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with started("temporal", "server", "start-dev", "--ip", "127.0.0.1", "--port", port, "--headless"):
        time.sleep(4)
        for count in 1, 2:
            store = fresh("store")
            shared = ("--temporal", f"127.0.0.1:{port}", "--store", store, "--task-queue", f"of-{count}")
            with contextlib.ExitStack() as workers:
                for _ in range(count):
                    workers.enter_context(started(FLEET, "worker", "--threads", 1, *shared))
                time.sleep(1)
                command = [
                    str(word)
                    for word in (FLEET, "build", folder, "--index", fresh("index"), "--shard-size", 250, *shared)
                ]
                with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as build:
                    assert build.stderr
                    stages: dict[str, float] = {}
                    for line in build.stderr:
                        stages.setdefault(line.split(":")[0], time.perf_counter())
                rates.append(1000 * COPIES / (stages["Indexing text"] - stages["Reading pictures"]))
    publish(
        "fleet.md",
        "workers",
        ["pictures a second, one worker", "two workers", "ratio"],
        [[round(rates[0]), round(rates[1]), f"{rates[1] / rates[0]:.2f}"]],
    )


if __name__ == "__main__":
    main()
