"""Run the programs under test, and install the peers that come from pip."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BIN = Path(os.environ.get("HEARKEN_BIN", ROOT / "build/bin"))
BENCH_BIN = Path(os.environ.get("HEARKEN_BENCH_BIN", ROOT / "build/release/bench"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hearken"

# Keeps glibc from giving memory back between steps, which is worth about 8% to PyTorch.
MALLOC_SETTINGS = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "16000000000"}

Command = Sequence[str | Path]
Variables = Mapping[str, str]


@dataclass(frozen=True)
class Measured:
    """A finished command."""

    seconds: float
    peak_mib: float  # Of its hungriest process.
    lines: list[tuple[float, str]]  # Its output and messages, each with the time when it came.


def on_cores(command: Command, cores: int | None) -> list[str]:
    """Hold a command to just that many cores, if given."""
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    return [*(["taskset", "-c", chosen] if cores else []), *map(str, command)]


def variables_with(extra: Variables | None) -> dict[str, str]:
    """Return the environment of a program under test."""
    return {**os.environ, **MALLOC_SETTINGS, **(extra or {})}


def run(command: Command, cores: int | None = None, text: str = "") -> str:
    """Run a command with that text as its input, and return its output."""
    words = on_cores(command, cores)
    result = subprocess.run(
        words, env=variables_with(None), input=text, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"bench: error: {' '.join(words)} failed:\n{result.stderr}")
    return result.stdout


def run_measured(
    command: Command, cores: int | None = None, variables: Variables | None = None
) -> Measured:
    """Run a command, and note its time and memory."""
    with tempfile.NamedTemporaryFile("r") as report:
        # A child of Python would count Python's memory as its own.
        words = on_cores(["time", "--format=%M", f"--output={report.name}", *command], cores)
        start = time.perf_counter()
        with subprocess.Popen(
            words,
            env=variables_with(variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            assert process.stdout
            lines = [(time.perf_counter(), line) for line in process.stdout]
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            messages = "".join(line for _, line in lines)
            sys.exit(f"bench: error: {' '.join(map(str, command))} failed:\n{messages}")
        return Measured(seconds, int(report.read()) / 1024, lines)


def environment(name: str, packages: list[str], *venv: str) -> Path | None:
    """Return a Python that has the packages, or nothing if they cannot be installed."""
    folder = CACHE / name
    if not (folder / ".complete").exists():
        run([*venv, folder])
        pip: Command = [folder / "bin/python", "-m", "pip", "install", "--quiet", *packages]
        if subprocess.run(pip, stdout=sys.stderr, check=False).returncode != 0:
            print(f"{name} cannot be installed, so it is left out\n")
            return None
        (folder / ".complete").touch()
    return folder / "bin/python"
