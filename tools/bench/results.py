"""What a row came to, as a line of a Markdown table and as an entry of a JSON file."""

import json
import statistics
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Difference:
    """How far one of our outputs is from the peer's."""

    name: str
    value: float
    limit: float

    @property
    def failed(self) -> bool:
        """NaN fails too."""
        return not self.value <= self.limit

    def describe(self) -> str:
        """Give the value, and the limit if it is passed."""
        value = f"{self.value:.0e}" if 0 < self.value < 0.01 else f"{self.value:.2g}"
        return f"{self.name} {value}" + f" **FAILED**, over {self.limit:g}" * self.failed


@dataclass(frozen=True)
class Result:
    """A measured row. A pair is ours and the peer's, and is empty if it was not measured."""

    work: str
    peer: str
    seconds: list[float]
    ratios: list[float]  # One for each round.
    peak_mib: list[float]
    shares: list[float]
    differences: list[Difference]
    notes: list[str]

    @property
    def ratio(self) -> float:
        """How many times faster we are."""
        return statistics.median(self.ratios)

    @property
    def failed(self) -> bool:
        """Whether an output was wrong."""
        return any(difference.failed for difference in self.differences)

    def cells(self) -> dict[str, str]:
        """Return the text under each heading."""
        spread = f"{min(self.ratios):.2f} to {max(self.ratios):.2f}"
        memory = " / ".join(f"{peak:.0f}" for peak in self.peak_mib)
        return {
            "Work": self.work,
            "Peer": self.peer,
            "Seconds, ours / peer": " / ".join(f"{seconds:.3g}" for seconds in self.seconds),
            "Times faster": f"**{self.ratio:.2f}**",
            "Range": spread if len(self.ratios) > 1 else "",
            "Peak MiB": memory,
            "Share of FMA peak": " / ".join(f"{share:.0%}" for share in self.shares),
            "Outputs differ by": ", ".join(each.describe() for each in self.differences),
        }

    def describe(self) -> str:
        """Return one plain line."""
        return " | ".join(filter(None, self.cells().values())).replace("**", "")


def print_table(results: Sequence[Result]) -> None:
    """Print the columns that have something in them, and then the notes."""
    rows = [result.cells() for result in results]
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        print("|", " | ".join(row[heading].replace("|", "\\|") for heading in headings), "|")
    print()
    notes = [f"- {result.work}: {note}" for result in results for note in result.notes]
    if notes:
        print(*dict.fromkeys(notes), "", sep="\n")
    sys.stdout.flush()


def load(path: Path, machine: str) -> dict[str, Result]:
    """Return the stored results by their rows' keys, if they are of this version and machine."""
    stored = json.loads(path.read_text()) if path.exists() else {}
    if (stored.get("format-version"), stored.get("machine")) != (FORMAT_VERSION, machine):
        return {}
    return {
        key: Result(**row | {"differences": [Difference(**each) for each in row["differences"]]})
        for key, row in stored["rows"].items()
    }


def save(path: Path, machine: str, results: dict[str, Result]) -> None:
    """Replace the file."""
    rows = {key: asdict(result) for key, result in results.items()}
    stored = {"format-version": FORMAT_VERSION, "machine": machine, "rows": rows}
    draft = path.with_name(f"{path.name}.tmp")
    draft.write_text(json.dumps(stored, indent=1) + "\n")
    draft.replace(path)
