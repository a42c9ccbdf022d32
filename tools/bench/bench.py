"""Time Hearken alternately with PyTorch and Kaldi. `make bench` installs both and runs this."""

import argparse
import os
import random
import shlex
import sys
import tempfile
import wave
from pathlib import Path

import large_vocabulary
from compare import BIN, HERE, ROOT, Row, print_table, run, self_timed, whole_process

DECODING = "graphs and decoding"


def network_rows(net_steps: Path) -> list[Row]:
    """Rows for training, inference and CTC, on synthetic batches of the same lengths."""

    def row(work: str, options: str, threads: int = 1) -> Row:
        words = [*options.split(), f"--num-threads={threads}"]
        peer = [sys.executable, str(HERE / "torch_peer.py"), *words]
        ours = self_timed([str(net_steps), *words], threads)
        return Row(work, "PyTorch", ours, self_timed(peer, threads))

    ctc = "--task=ctc --frames=800 --labels=100"
    rows = [
        row("Train 4x320", "--task=train"),
        row("Train 5x320", "--task=train --layers=5"),
        row("Train 3x128", "--task=train --layers=3 --cells=128 --repeats=7"),
        row("Infer 4x320, batch 16", "--task=infer"),
        row("Infer 4x320, one utterance", "--task=infer --batch=1 --repeats=7"),
        row("CTC with softmax, 60 outputs", f"{ctc} --repeats=7"),
        row("CTC with softmax, 5,000 outputs", f"{ctc} --outputs=5000"),
    ]
    if len(os.sched_getaffinity(0)) >= 2:
        rows.insert(3, row("Train 4x320, 2 threads", "--task=train", threads=2))
    return rows


def write_noise(folder: Path) -> None:
    """Write wav.scp and 1,000 recordings of 1 to 5 seconds."""
    draw = random.Random(1)
    lines = []
    for index in range(1000):
        path = folder / f"{index:04}.wav"
        with wave.open(str(path), "wb") as audio:
            audio.setparams((1, 2, 16000, 0, "NONE", ""))
            audio.writeframes(draw.randbytes(2 * draw.randint(16000, 80000)))
        lines.append(f"{path.stem} {path}\n")
    (folder / "wav.scp").write_text("".join(lines))


def feature_rows(ours: Path, kaldi: Path, folder: Path) -> list[Row]:
    """Rows for the feature tools, which get the same command lines as Kaldi's."""

    def shell(tools: Path, line: str) -> list[str]:
        place = f"cd {shlex.quote(str(folder))}; PATH={shlex.quote(str(tools))}"
        return ["bash", "-eo", "pipefail", "-c", f"{place}; {line}"]

    def row(work: str, line: str) -> Row:
        timers = (whole_process(shell(tools, line), 1) for tools in (ours, kaldi))
        return Row(work, "Kaldi", *timers)

    write_noise(folder)
    fbank = "compute-fbank-feats --num-mel-bins=40"
    run(shell(ours, f"{fbank} scp:wav.scp ark,scp:feats.ark,feats.scp"))
    run(shell(ours, "compute-cmvn-stats scp:feats.scp ark,scp:cmvn.ark,cmvn.scp"))
    return [
        row("Fbank, no dither", f"{fbank} --dither=0 scp:wav.scp ark:/dev/null"),
        row("Fbank, dither", f"{fbank} scp:wav.scp ark:/dev/null"),
        row("MFCC, no dither", "compute-mfcc-feats --dither=0 scp:wav.scp ark:/dev/null"),
        row("MFCC, dither", "compute-mfcc-feats scp:wav.scp ark:/dev/null"),
        row("PLP, dither", "compute-plp-feats scp:wav.scp ark:/dev/null"),
        row("Pitch", "compute-kaldi-pitch-feats scp:wav.scp ark:/dev/null"),
        row(
            "copy-feats | apply-cmvn | add-deltas",
            "copy-feats scp:feats.scp ark:- | apply-cmvn --norm-vars=true scp:cmvn.scp ark:- ark:- "
            "| add-deltas ark:- ark:/dev/null",
        ),
    ]


def describe_machine() -> str:
    """Name the processor and the peer's version."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    version = run([sys.executable, "-c", "import torch; print(torch.__version__)"]).strip()
    return f"{names[0] if names else os.uname().machine}; PyTorch {version}"


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="timings of each side (default 3)")
    parser.add_argument(
        "--only", default="", help=f"just the rows whose name holds this, or {DECODING}"
    )
    sample = Path(os.environ.get("HEARKEN_REFERENCE", ""), "corpora/librispeech-sample")
    parser.add_argument("--corpus", type=Path, default=sample, help=f"the speech for {DECODING}")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if "HEARKEN_KALDI" not in os.environ:
        parser.error("HEARKEN_KALDI is not set; run this through make bench")

    kaldi = Path(os.environ["HEARKEN_KALDI"]) / "bin"
    wants_decoding = args.only.lower() in DECODING
    with tempfile.TemporaryDirectory() as folder:
        rows = network_rows(ROOT / "build/release/bench/net-steps")
        rows += feature_rows(BIN, kaldi, Path(folder))
        rows = [row for row in rows if args.only.lower() in row.work.lower()]
        if not rows and not wants_decoding:
            parser.error(f"no row's name holds '{args.only}'")
        print(f"{describe_machine()}; one thread unless said; medians of {args.rounds} rounds\n")
        if rows:
            print_table(rows, args.rounds)
            print()
    if wants_decoding and args.corpus.is_dir():
        large_vocabulary.run_all(args.corpus, kaldi, args.rounds)
    elif wants_decoding:
        print(f"Skipped {DECODING}: give --corpus, a folder in LibriSpeech's layout")


if __name__ == "__main__":
    main()
