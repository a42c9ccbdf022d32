"""Time programs alternately, check that they agree, and work out their ratios.

Speeds drift on a shared machine, so a figure is only ever compared with its neighbours in time.
"""

import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from results import Difference, Result

ROUNDS = 3


@dataclass(frozen=True)
class Timing:
    """One run of a side."""

    seconds: float
    peak_mib: float | None = None
    note: str = ""


@dataclass(frozen=True, eq=False)
class Side:
    """A program that does a piece of work."""

    name: str
    time: Callable[[], Timing]
    threads: int = 1


Check = Callable[[Side, Side], list[Difference]]


@dataclass(frozen=True)
class Row:
    """Our side against the fastest of some peers."""

    work: str
    ours: Side
    peers: Sequence[Side]
    check: Check | None = None  # Runs after the timings, for each peer.
    seconds_at_peak: float | None = None  # Of the matrix products alone, on one core.

    @property
    def key(self) -> str:
        """Name the row among stored results."""
        return f"{self.work} against {' or '.join(peer.name for peer in self.peers)}"


@dataclass(frozen=True)
class Contest:
    """Rows that share their inputs, and perhaps some sides."""

    rows: Sequence[Row]
    prepare: Callable[[], object]
    rounds: int = ROUNDS


def summarise(row: Row, timings: dict[Side, list[Timing]]) -> Result:
    """Check a row, and take medians."""

    def seconds(side: Side) -> float:
        return statistics.median(timing.seconds for timing in timings[side])

    peer, *slower = sorted(row.peers, key=seconds)
    sides = row.ours, peer
    rounds = zip(timings[row.ours], timings[peer], strict=True)
    ratios = [theirs.seconds / ours.seconds for ours, theirs in rounds]
    peaks = [max(timing.peak_mib or 0 for timing in timings[side]) for side in sides]
    limit = row.seconds_at_peak
    differences: dict[str, Difference] = {}
    for each in row.peers:
        for found in row.check(row.ours, each) if row.check else []:
            known = differences.get(found.name, found)
            differences[found.name] = max(known, found, key=lambda d: (d.failed, d.value))
    notes = [f"{side.name} takes {seconds(side):.3g} s" for side in slower]
    notes += [f"{side.name}: {note}" for side in sides if (note := timings[side][-1].note)]
    return Result(
        work=row.work,
        peer=peer.name,
        seconds=[seconds(side) for side in sides],
        ratios=ratios,
        peak_mib=peaks if all(peaks) else [],
        shares=[limit / side.threads / seconds(side) for side in sides] if limit else [],
        differences=list(differences.values()),
        notes=notes,
    )


def measure(rows: Sequence[Row], rounds: int) -> list[Result]:
    """Time each side of the rows once in a round, and reverse their order in the next."""
    timings: dict[Side, list[Timing]] = {s: [] for row in rows for s in (row.ours, *row.peers)}
    turns = list(timings)
    for _ in range(rounds):
        for side in turns:
            timings[side].append(side.time())
        turns.reverse()
    results = [summarise(row, timings) for row in rows]
    for result in results:
        print(result.describe(), file=sys.stderr, flush=True)
    return results
