"""From an ARPA file to a graph that is ready to decode: our time, memory and size beside Kaldi's."""

import re
from dataclasses import dataclass
from pathlib import Path

from commands import BIN, run, run_measured


@dataclass(frozen=True)
class Cost:
    """What a build took."""

    seconds: float
    peak_mib: float
    megabytes: float


def measure(steps: list[list[str | Path]], result: Path) -> Cost:
    """Run the steps one after another. The peak is that of the hungriest."""
    runs = [run_measured(step) for step in steps]
    seconds, peak = sum(each.seconds for each in runs), max(each.peak_mib for each in runs)
    return Cost(seconds, peak, result.stat().st_size / 1e6)


def our_build(graph: Path, *options: str | Path) -> Cost:
    """Run `hearken graph`."""
    return measure([[BIN / "hearken", "graph", *options, graph]], graph / "graph.bin")


def kaldi_build(kaldi: Path, lang: Path, arpa: Path) -> Cost:
    """Compose <lang>/TLG.fst as Eesen's recipes do. T and L are given, and not timed."""
    g, lg, det, small, ordered, tlg = (
        lang / f"{name}.fst" for name in ("G", "LG", "det", "min", "sorted", "TLG")
    )
    symbols = f"--read-symbol-table={lang}/words.txt"
    cost = measure(
        [
            [kaldi / "arpa2fst", "--disambig-symbol=#0", symbols, arpa, g],
            [kaldi / "fsttablecompose", lang / "L.fst", g, lg],
            [kaldi / "fstdeterminizestar", "--use-log=true", lg, det],
            [kaldi / "fstminimizeencoded", det, small],
            [kaldi / "fstarcsort", "--sort_type=ilabel", small, ordered],
            [kaldi / "fsttablecompose", lang / "T.fst", ordered, tlg],
        ],
        tlg,
    )
    for path in (g, lg, det, small, ordered):
        path.unlink()
    return cost


def add_word_penalty(kaldi: Path, lang: Path, penalty: float) -> None:
    """Put the penalty in L, since Kaldi's decoders have no option for one."""
    backoff = (lang / "words.txt").read_text().split("#0")[1].split()[0]
    lines = []
    for line in run([kaldi / "fstprint", lang / "L.fst"]).splitlines():
        fields = line.split()
        if len(fields) >= 4 and fields[3] not in ("0", backoff):
            fields[4:] = [str(sum(map(float, fields[4:])) + penalty)]
        lines.append(" ".join(fields) + "\n")
    (lang / "L.txt").write_text("".join(lines))
    run([kaldi / "fstcompile", lang / "L.txt", lang / "L.fst"])


def print_builds(builds: dict[str, tuple[Cost, Cost]]) -> None:
    """Print each of our costs, Kaldi's and the ratio."""
    print("| Graph of the trigram | Seconds, ours / Kaldi's | Peak MiB | MB on disk |")
    print("|---|---|---|---|")
    for name, (ours, theirs) in builds.items():
        cells = (
            f"{own:.1f} / {peer:.1f} (**1/{peer / own:.1f}**)"
            for own, peer in zip(vars(ours).values(), vars(theirs).values(), strict=True)
        )
        print(f"| {name} | {' | '.join(cells)} |")
    print(flush=True)


def print_growth(lm: Path, graph: Path, *options: str | Path) -> None:
    """Print the cost of a tenth, a third and all of the model."""
    print("| N-grams | Seconds | Peak MiB | Microseconds for each | Bytes for each |")
    print("|---|---|---|---|---|")
    for name in ("lm.tenth.arpa", "lm.third.arpa", "lm.arpa"):
        with (lm / name).open() as arpa:
            ngrams = sum(map(int, re.findall(r"ngram +\d+= *(\d+)", arpa.read(200))))
        costs = [our_build(graph, *options, "--lm", lm / name) for _ in range(3)]
        cost = sorted(costs, key=lambda each: each.seconds)[1]
        print(
            f"| {ngrams:,} | {cost.seconds:.2f} | {cost.peak_mib:.0f} "
            f"| {cost.seconds * 1e6 / ngrams:.2f} | {cost.peak_mib * 2**20 / ngrams:.0f} |"
        )
    print(flush=True)
