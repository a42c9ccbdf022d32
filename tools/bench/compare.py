"""Time two programs alternately, and print their ratio as a row of a Markdown table.

Speeds drift on a shared machine, so a figure is only ever compared with its neighbour in time.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BIN = ROOT / "build/bin"

Timer = Callable[[], float]

# Keeps glibc from giving memory back between steps, which is worth about 8% to PyTorch.
MALLOC_SETTINGS = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "16000000000"}


@dataclass(frozen=True)
class Row:
    """A piece of work, and how to get the seconds that we and a peer take for it."""

    work: str
    peer: str
    ours: Timer
    theirs: Timer


def on_cores(command: Sequence[str | Path], cores: int | None) -> list[str]:
    """Hold a command to just that many cores, if given."""
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    return [*(["taskset", "-c", chosen] if cores else []), *map(str, command)]


def run(command: Sequence[str | Path], cores: int | None = None, text: str = "") -> str:
    """Run a command with that text as its input, and return its output."""
    words = on_cores(command, cores)
    environment = os.environ | MALLOC_SETTINGS
    result = subprocess.run(
        words, env=environment, input=text, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"bench: error: {' '.join(words)} failed:\n{result.stderr}")
    return result.stdout


def whole_process(command: Sequence[str], cores: int | None = None) -> Timer:
    """Time a command from start to exit."""

    def timer() -> float:
        start = time.perf_counter()
        run(command, cores)
        return time.perf_counter() - start

    return timer


def self_timed(command: Sequence[str], cores: int | None = None) -> Timer:
    """Take the seconds that a command prints first."""
    return lambda: float(run(command, cores).split()[0])


def print_table(rows: Sequence[Row], rounds: int) -> None:
    """Measure each row, swapping who goes first in each round."""
    print("| Work | Peer | Ours (s) | Peer (s) | Times faster | Range |")
    print("|---|---|---|---|---|---|", flush=True)
    for row in rows:
        ours: list[float] = []
        theirs: list[float] = []
        turns = [(row.ours, ours), (row.theirs, theirs)]
        for _ in range(rounds):
            for timer, seconds in turns:
                seconds.append(timer())
            turns.reverse()
        ratios = [peer / own for own, peer in zip(ours, theirs, strict=True)]
        work = row.work.replace("|", "\\|")
        print(
            f"| {work} | {row.peer} | {statistics.median(ours):.3g} "
            f"| {statistics.median(theirs):.3g} | **{statistics.median(ratios):.2f}** "
            f"| {min(ratios):.2f} to {max(ratios):.2f} |",
            flush=True,
        )
