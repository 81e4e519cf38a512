"""What the benchmark scripts share: paths, the binary, timed runs and tables."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"
# Generated inputs are kept here between runs.
WORK = Path(os.environ.get("ESPALIER_BENCH_WORK", ROOT / "bench" / ".work"))
WORK.mkdir(parents=True, exist_ok=True)


@dataclass(frozen=True)
class Run:
    """One finished process."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int  # resident, not counting mapped files, sampled every 20 ms
    stdout: str


@functools.cache
def binary() -> str:
    """Return $ESPALIER, or build the binary."""
    if path := os.environ.get("ESPALIER"):
        return path
    path = str(WORK / "espalier")
    subprocess.run(["go", "build", "-o", path, "./cmd/espalier"], cwd=ROOT, check=True)
    return path


def own_memory(pid: int) -> int:
    """Return a process's resident bytes that are not mapped files, or 0 if it has ended."""
    try:
        return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0])
    except (OSError, IndexError):
        return 0


def timed(*command: object, env: dict[str, str] | None = None) -> Run:
    """Run a command that must succeed, and measure the whole process."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=out, stderr=err, env=os.environ | (env or {}))
        peaks = [0]

        def sample() -> None:
            while process.returncode is None:
                peaks.append(own_memory(process.pid))
                time.sleep(0.02)

        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(words[:12])} failed:\n{err.read().decode(errors='replace')}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, max(peaks), out.read().decode())


@contextlib.contextmanager
def started(*command: object) -> Iterator[subprocess.Popen[str]]:
    """Keep a server running for the length of a block."""
    with subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def espalier(*args: object) -> Any:
    """Run an espalier command and return its JSON."""
    return json.loads(timed(binary(), *args, "--json").stdout)


def publish(page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, and put it between its marks in a page of docs/."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines)
    table = "".join("| " + " | ".join(line) + " |\n" for line in cells)
    print(table, flush=True)
    path, mark = ROOT / "docs" / page, f"<!-- {name} -->\n"
    before, _, after = path.read_text().split(mark)
    path.write_text(before + mark + table + mark + after)
