"""Time Hearken alternately with its peers. `make bench` installs them and runs this.

Each result is stored as it comes, so a part can be run again by itself. An output that differs
from the peer's makes the exit status 1.
"""

import argparse
import importlib.metadata
import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import chart
import encoder_plot
import gemm_rows
import large_vocabulary
import results
import sweep
from commands import BENCH_BIN, ROOT, run
from compare import ROUNDS, Contest, measure
from encoder_rows import EncoderRows
from feature_rows import FeatureRows
from network_rows import NetworkRows
from rank_rows import RankRows
from recipe_rows import RecipeRows
from results import Result

TABLE = ["train", "infer", "ctc", "features", "avx2"]
PARTS = [*TABLE, "gemm", "sweep", "an4", "ranks", "encoders", "encoder-plot", "decoding"]

Parts = dict[str, list[Contest]]


def parse_arguments() -> argparse.Namespace:
    """Read and check the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add, reference = parser.add_argument, Path(os.environ.get("HEARKEN_REFERENCE", ""))
    add("--rounds", type=int, help="timings of each side (default 3; 2 in sweep, 1 in an4)")
    add(
        "--only",
        action="append",
        type=str.lower,
        help=f"a part ({', '.join(PARTS)}), 'table' for the first {len(TABLE)}, or else the rows "
        "whose names hold this text; may be repeated",
    )
    add("--report", action="store_true", help="measure nothing; print the stored results")
    add("--results", type=Path, help="where they are stored (default build/bench.json)")
    add("--rehearse", action="store_true", help="tiny sizes, whose figures mean nothing")
    sample = reference / "corpora/librispeech-sample"
    add("--corpus", type=Path, default=sample, help="the speech for decoding")
    add("--an4-corpus", type=Path, default=reference / "corpora/an4", help="else it is downloaded")
    args = parser.parse_args()
    if args.rounds is not None and args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if "HEARKEN_KALDI" not in os.environ:
        parser.error("HEARKEN_KALDI is not set; run this through make bench")
    args.reference = reference
    args.kaldi = Path(os.environ["HEARKEN_KALDI"]) / "bin"
    args.results = args.results or ROOT / f"build/bench{'-rehearsal' * args.rehearse}.json"
    words = args.only or PARTS
    args.only = [each for word in words for each in (TABLE if word == "table" else [word])]
    return args


def describe_machine() -> str:
    """Name the processor, the peer's version, and any choice of kernels."""
    facts = dict(re.findall(r"(?m)^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    processor = facts.get("model name", os.uname().machine)
    if "cpu family" in facts:  # A virtual machine may hide the rest of the name.
        processor += f" (family {facts['cpu family']}, model {facts['model']})"
    text = f"{processor}; PyTorch {importlib.metadata.version('torch')}"
    target = os.environ.get("HEARKEN_SIMD")
    return f"{text}; HEARKEN_SIMD={target}" if target else text


def measure_peaks() -> dict[str, float]:
    """Return one core's GFLOP/s with each instruction set, the best first."""
    lines = run([BENCH_BIN / "fma-peak"], 1).splitlines()
    return {name: float(gflops) for name, gflops in map(str.split, lines)}


def make_parts(
    args: argparse.Namespace, peaks: dict[str, float], folder: Path, stack: ExitStack
) -> Parts:
    """List every contest. They take turns in one folder."""
    best = next(iter(peaks))
    network = NetworkRows(folder, peaks[os.environ.get("HEARKEN_SIMD") or best], args.rehearse)
    recipe = RecipeRows(folder, args.an4_corpus, args.rehearse)
    return {
        "train": network.training(),
        "infer": network.inference(),
        "ctc": network.ctc(),
        "features": [FeatureRows(folder, args.kaldi, args.rehearse).contest()],
        "avx2": network.held_to_avx2(peaks["avx2"]) if best == "avx512" else [],
        "gemm": [gemm_rows.contest(args.rehearse)],
        "sweep": sweep.contests(network, stack),
        "an4": [recipe.contest()],
        "ranks": RankRows(recipe).contests(),
        "encoders": [] if args.rehearse else EncoderRows(folder, args.reference, stack).contests(),
    }


def select(parts: Parts, words: list[str]) -> Parts:
    """Keep the parts and rows that --only names."""
    texts = [word for word in words if word not in PARTS]
    names = [row.work.lower() for part in parts.values() for each in part for row in each.rows]
    for text in texts:
        if not any(text in name for name in names):
            sys.exit(f"bench: error: '{text}' is no part, and no row's name holds it")
    chosen: Parts = {}
    for part, contests in parts.items():
        for contest in contests:
            rows = [
                row
                for row in contest.rows
                if part in words or any(text in row.work.lower() for text in texts)
            ]
            if rows:
                chosen.setdefault(part, []).append(replace(contest, rows=rows))
    return chosen


def print_report(parts: Parts, stored: dict[str, Result]) -> list[Result]:
    """Print a table of the sweep and one of the rest, and return their results."""
    tables: dict[bool, list[Result]] = {}
    for part, contests in parts.items():
        keys = [row.key for contest in contests for row in contest.rows]
        tables.setdefault(part == "sweep", []).extend(stored[k] for k in keys if k in stored)
    for table in filter(None, tables.values()):
        results.print_table(table)
    return [result for table in tables.values() for result in table]


def main() -> None:
    """Measure, store and print."""
    args = parse_arguments()
    machine, peaks = describe_machine() + "; a rehearsal" * args.rehearse, measure_peaks()
    stored = results.load(args.results, machine)
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name) / "work"
        parts = select(make_parts(args, peaks, folder, stack), args.only)
        listed = ", ".join(f"{gflops:g} {target}" for target, gflops in peaks.items())
        print(f"{machine}; one thread unless said. A core's FMA peak in GFLOP/s: {listed}.")
        if "avx2" in args.only and "avx2" not in parts:
            print(f"This CPU's best is {next(iter(peaks))}, so no row is repeated held to AVX2.")
        print(flush=True)
        for part, contests in {} if args.report else parts.items():
            start = time.perf_counter()
            for contest in contests:
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                contest.prepare()
                measured = measure(contest.rows, args.rounds or contest.rounds)
                stored |= {row.key: each for row, each in zip(contest.rows, measured, strict=True)}
                results.save(args.results, machine, stored)
            print(f"bench: {part} took {time.perf_counter() - start:.0f} s\n", file=sys.stderr)
        if args.rehearse or not (args.reference / "corpora/librispeech-test-other").is_dir():
            if {"encoders", "encoder-plot"} & set(args.only):
                print("Skipped the encoders: they have no rehearsal, and need HEARKEN_REFERENCE")
        elif "encoder-plot" in args.only and not args.report:
            encoder_plot.run_all(args.reference, folder, ROOT / "build/pretrained.svg")
    shown = print_report(parts, stored)
    if args.report and not shown:
        sys.exit(f"bench: error: {args.results} has no such results from this machine")
    if chart.draw(stored, picture := args.results.with_suffix(".svg")):
        print(f"The results are in {args.results}, and their chart in {picture}\n")
    if "decoding" in args.only and not args.report:
        if args.corpus.is_dir() and not args.rehearse:
            large_vocabulary.run_all(args.corpus, args.kaldi, args.rounds or ROUNDS)
        else:
            print("Skipped decoding: it has no rehearsal, and needs a --corpus like LibriSpeech")
    if failed := [result.work for result in shown if result.failed]:
        sys.exit(f"bench: error: our output differs from the peer's in: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
