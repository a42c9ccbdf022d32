"""Each decoder's word error rate and speed over a ladder of beams, and their ratios at equal rates.

A time is that of the whole process, or of the search alone, with the graph already in memory.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from commands import BENCH_BIN, BIN, HERE, on_cores, run
from workers import worker

Settings = dict[str, float]
Decode = Callable[[Settings], tuple[float, str]]  # Gives seconds and "key word..." lines.


@dataclass(frozen=True)
class Point:
    """One run of a decoder."""

    settings: Settings
    seconds: float
    wer: float

    def describe(self) -> str:
        """Name the settings and the rate."""
        return ", ".join(f"{name} {value:g}" for name, value in self.settings.items())


@dataclass(frozen=True)
class Curve:
    """A decoder and its runs."""

    name: str
    decode: Decode
    points: list[Point]

    def fastest(self, wer: float) -> Point | None:
        """Return the fastest run that is at least that good."""
        good = [point for point in self.points if point.wer <= wer]
        return min(good, key=lambda point: point.seconds, default=None)


def word_error_rate(references: Path, hypotheses: str) -> float:
    """Score "key word..." lines."""
    command: list[str | Path] = [
        BIN / "compute-wer",
        "--text",
        "--mode=all",
        f"ark:{references}",
        "ark:-",
    ]
    return float(run(command, text=hypotheses).split()[1])


def trace(name: str, decode: Decode, ladder: list[Settings], references: Path) -> Curve:
    """Run a decoder at each of its settings."""
    points = []
    for settings in ladder:
        seconds, hypotheses = decode(settings)
        points.append(Point(settings, seconds, word_error_rate(references, hypotheses)))
    return Curve(name, decode, points)


def timed(command: list[str | Path]) -> tuple[float, str]:
    """Run a command on one core."""
    start = time.perf_counter()
    output = run(command, 1)
    return time.perf_counter() - start, output


def flags(settings: Settings) -> list[str]:
    """Spell settings as options."""
    return [f"--{name}={value:g}" for name, value in settings.items()]


def hearken(graph: Path, scores: Path, *options: str) -> Decode:
    """Run `hearken decode`."""
    command: list[str | Path] = [BIN / "hearken", "decode", "--num-threads=1", *options]
    return lambda settings: timed([*command, *flags(settings), graph, scores])


def hearken_search(graph: Path, scores: Path, *options: str) -> Decode:
    """Run the same search without the loading."""

    def decode(settings: Settings) -> tuple[float, str]:
        command: list[str | Path] = [BENCH_BIN / "search-steps", *options, *flags(settings)]
        command += [graph, f"ark:{scores}"]
        *lines, seconds = run(command, 1).splitlines(keepends=True)
        return float(seconds), "".join(lines)

    return decode


def kaldi(program: Path, lang: Path, scores: Path, lm_weight: float) -> Decode:
    """Run one of Kaldi's decoders, timed between its utterances' log lines."""
    lattices = "latgen" in program.name
    model = [lang / "final.mdl"] * lattices
    outputs = ["ark:/dev/null"] * lattices + [f"ark,t:{lang}/ids"]

    def decode(settings: Settings) -> tuple[float, str]:
        # Kaldi's beams are in the graph's costs.
        scaled = {n: v / lm_weight if "beam" in n else v for n, v in settings.items()}
        options = [*flags(scaled), f"--acoustic-scale={1 / lm_weight}", "--allow-partial=true"]
        options += ["--phone-determinize=false"] * lattices
        command: list[str | Path] = [program, *options, *model, lang / "TLG.fst"]
        command += [f"ark:{scores}", *outputs]
        with subprocess.Popen(on_cores(command, 1), stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            ends = [time.perf_counter() for line in process.stderr if "frame for utt" in line]
        if process.returncode != 0:
            sys.exit(f"bench: error: {' '.join(map(str, command))} failed")
        words = run([BIN / "int2sym", "--field=2-", lang / "words.txt", lang / "ids"])
        return ends[-1] - ends[0], words.upper()

    return decode


@contextmanager
def python_peer(python: Path, *arguments: str | Path) -> Iterator[Callable[..., tuple[float, str]]]:
    """Start python_decoders.py, and yield a function of settings and files."""
    with worker([python, HERE / "python_decoders.py", *arguments], 1) as ask:

        def decode(settings: Settings, files: list[Path]) -> tuple[float, str]:
            seconds, hypotheses = ask(**settings, files=list(map(str, files)))
            return seconds, hypotheses

        yield decode


def match(ours: Curve, peer: Curve) -> tuple[Point, Point]:
    """Take the peer's fastest run near the best rate that both reach, and ours that matches it."""
    margin = 0.3
    best = max(min(point.wer for point in curve.points) for curve in (ours, peer))
    theirs = peer.fastest(best + margin)
    assert theirs
    return ours.fastest(theirs.wer) or min(ours.points, key=lambda point: point.wer), theirs


def print_ratios(peer: Curve, ours: dict[str, Curve], rounds: int) -> None:
    """Print a row for each way of timing our decoder, at the settings that suit the first."""
    own, theirs = match(next(iter(ours.values())), peer)
    times = [
        [peer.decode(theirs.settings)[0], *(way.decode(own.settings)[0] for way in ours.values())]
        for _ in range(rounds)
    ]
    slow, *ways = zip(*times, strict=True)
    for name, fast in zip(ours, ways, strict=True):
        ratios = [a / b for a, b in zip(slow, fast, strict=True)]
        print(
            f"| {peer.name} ({theirs.describe()}) | {theirs.wer:.2f} "
            f"| {statistics.median(slow):.3g} | {name} ({own.describe()}) | {own.wer:.2f} "
            f"| {statistics.median(fast):.3g} "
            f"| **{statistics.median(ratios):.1f}** ({min(ratios):.1f} to {max(ratios):.1f}) |",
            flush=True,
        )
