"""What the benchmark scripts share: paths, the binary, timed runs and tables."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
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
    peak_bytes: int  # resident, mapped files included
    stdout: str


@functools.cache
def binary() -> str:
    """Return $ESPALIER, or build the binary."""
    if path := os.environ.get("ESPALIER"):
        return path
    path = str(WORK / "espalier")
    subprocess.run(["go", "build", "-o", path, "./cmd/espalier"], cwd=ROOT, check=True)
    return path


def timed(*command: object, env: dict[str, str] | None = None) -> Run:
    """Run a command that must succeed, and measure the whole process."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=out, stderr=err, env=os.environ | (env or {}))
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(words[:12])} failed:\n{err.read().decode(errors='replace')}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, out.read().decode())


def espalier(*args: object) -> Any:
    """Run an espalier command and return its JSON."""
    return json.loads(timed(binary(), *args, "--json").stdout)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell) for cell in line) + " |" for line in lines) + "\n"
