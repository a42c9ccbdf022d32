"""Time the preparation of training batches, by itself and beside a GPU.

As a program it needs no GPU, and prints the first table alone.
"""

import os
import re
import tempfile
import wave
from pathlib import Path

import numpy as np
from arrays import write_archive
from commands import BENCH_BIN, BIN, run

UNITS = 59
SOURCES = 16  # The utterances share so many recordings, which the page cache then holds.
BATCH = 32
# The options of net-train for each kind of input.
KINDS = {
    "Stored features": ["--normalize=utterance"],
    "Audio, augmented": ["--fbank-config={}/fbank.conf"],
}


def write_corpus(folder: Path, utterances: int, seconds: float) -> list[str]:
    """Write the data directories, with audio and features, and return net-train's arguments."""
    draw = np.random.default_rng(1)
    for index, length in enumerate(np.linspace(0.8 * seconds, seconds, SOURCES)):
        time = np.arange(int(16000 * length)) / 16000
        syllables = np.maximum(np.sin(2 * np.pi * 2 * time), 0.01)
        with wave.open(str(folder / f"{index}.wav"), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes(
                (3000 * syllables * draw.standard_normal(len(time))).astype("<i2").data
            )
        write_archive(folder / f"{index}.ark", [("k", draw.random((int(100 * length), 40)))])
    keys = {f"u{index:05}": index % SOURCES for index in range(utterances)}
    for name, chosen in ("train", list(keys)), ("valid", ["u00000"]):
        (folder / name).mkdir()
        for table, place in ("wav.scp", "{}.wav"), ("feats.scp", "{}.ark:2"):
            lines = (f"{key} {folder}/{place.format(keys[key])}\n" for key in chosen)
            (folder / name / table).write_text("".join(lines))
    with (folder / "labels").open("w") as labels:
        for key in keys:
            print(key, *draw.integers(1, UNITS + 1, int(4 * seconds)), file=labels)
    (folder / "units.txt").write_text("".join(f"p{n} {n}\n" for n in range(1, UNITS + 1)))
    (folder / "fbank.conf").write_text("--num-mel-bins=40\n")
    return [
        *(f"{folder}/{part}" for part in ("train", "valid", "units.txt")),
        f"ark:{folder}/labels",
    ]


def print_feeding(folder: Path, rehearse: bool, has_gpu: bool) -> None:
    """Print the rates of preparation, and then how long a GPU waits for it."""
    cores = len(os.sched_getaffinity(0))
    paths = write_corpus(folder, *((4, 1) if rehearse else (BATCH * 4 * min(cores, 16), 12)))
    options = {name: [each.format(folder) for each in own] for name, own in KINDS.items()}
    print("| Input | Threads | Network frames a second | For each thread |\n|---|---|---|---|")
    for name, own in options.items():
        for threads in sorted({1, max(cores // 4, 1), cores}):
            command: list[str | Path] = [BENCH_BIN / "feed-rate", *own, f"--batch-size={BATCH}"]
            command += [f"--data-threads={threads}", f"--seconds={0.1 if rehearse else 3}", *paths]
            rate = float(run(command))
            print(f"| {name} | {threads} | {rate:,.0f} | {rate / threads:,.0f} |", flush=True)
    if not has_gpu:
        return
    sizes = ["--layers=1", "--cells=4"] if rehearse else ["--layers=4", "--cells=320"]
    print("\n| net-train in TF32 | Second epoch (s) | Waiting for data |\n|---|---|---|")
    for index, (name, own) in enumerate(options.items()):
        log = folder / f"log{index}"
        command = [BIN / "net-train", "--use-gpu=yes", "--tf32", "--epochs=2", "--verbose=1", *own]
        command += [*sizes, f"--batch-size={BATCH}", f"--log-file={log}"]
        run([*command, *paths, folder / f"model{index}"])
        report = re.findall(r"waiting for data (.*), validation", log.read_text())[-1]
        seconds = [float(number) for number in re.findall(r"([0-9.]+) s", report)]
        share = f"{seconds[0] / sum(seconds):.1%}" if any(seconds) else "too quick to tell"
        print(f"| {name} | {sum(seconds):.2f} | {share} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_feeding(Path(scratch), rehearse=False, has_gpu=False)
