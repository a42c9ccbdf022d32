#!/usr/bin/env python3
"""Print the errors of hearken train with and without --from, on little data and on uncut data.

AN4 and RUSSIAN each hold the Kaldi data directories train and test, of plain files. RUSSIAN has
extra.txt too, for the language model. A finished row is not run again.

Example: tools/bench/little_data.py an4 festvox_ru work
"""

import argparse
import json
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
from changed_audio import RATE, read_audio, read_table, write_audio
from robustness import HEARKEN, align

ENCODER = "hf:facebook/wav2vec2-base-960h"
TEN_MINUTES = 600


@dataclass
class Sentence:
    recording: str
    start: float
    end: float
    words: list[str]
    is_good: bool


def hearken(*arguments: str | Path) -> str:
    command = [str(HEARKEN), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def draw_ten_minutes(data: Path, seed: int, out: Path) -> Path:
    paths = read_table(data / "wav.scp")
    keys, seconds = [], 0.0
    for key in random.Random(seed).sample(sorted(paths), len(paths)):
        if (seconds := seconds + len(read_audio(Path(paths[key]))) / RATE) > TEN_MINUTES:
            break
        keys.append(key)
    out.mkdir(parents=True, exist_ok=True)
    for name in ("wav.scp", "text", "utt2spk"):
        table = read_table(data / name)
        (out / name).write_text("".join(f"{key} {table[key]}\n" for key in sorted(keys)))
    return out


def join_recordings(data: Path, seed: int, out: Path, between: str = " ") -> list[Sentence]:
    """Ten minutes in each, with one transcript in which 3% of the sentences are wrong or missing."""
    paths, text = read_table(data / "wav.scp"), read_table(data / "text")
    draw = random.Random(seed)
    spoiled = draw.sample(sorted(paths), round(0.03 * len(paths)))
    out.mkdir(parents=True, exist_ok=True)
    sentences: list[Sentence] = []
    left = list(paths)
    while left:
        name, parts, lines, end = f"tape{len(sentences):04}", [], [], 0.0
        while left and end < TEN_MINUTES:
            key = left.pop(0)
            parts.append(read_audio(Path(paths[key])))
            start, end = end, end + len(parts[-1]) / RATE
            sentences.append(Sentence(name, start, end, text[key].split(), key not in spoiled))
            if key not in spoiled:
                lines.append(text[key])
            elif spoiled.index(key) % 2:
                lines.append(draw.choice([line for line in text.values() if line != text[key]]))
        write_audio(out / f"{name}.wav", np.concatenate(parts))
        (out / f"{name}.txt").write_text(between.join(lines) + "\n")
    return sentences


def share_kept(sentences: list[Sentence], data: list[Path], is_good: bool) -> float:
    """The percent of the good or the spoiled sentences' audio that lies in a segment."""
    rows = [line.split() for path in data for line in (path / "segments").read_text().splitlines()]
    chosen = [sentence for sentence in sentences if sentence.is_good == is_good]
    kept = sum(
        max(0, min(sentence.end, float(end)) - max(sentence.start, float(start)))
        for sentence in chosen
        for _, recording, start, end in rows
        if recording == sentence.recording
    )
    return 100 * kept / sum(sentence.end - sentence.start for sentence in chosen)


def error_rate(model: Path, test: Path) -> float:
    lines = hearken("transcribe", model, test).lower().splitlines()
    heard = {fields[0]: fields[1:] for fields in map(str.split, lines)}
    said = {key.lower(): line.lower().split() for key, line in read_table(test / "text").items()}
    errors = sum(align(words, heard[key])[0] for key, words in said.items())
    return 100 * errors / sum(map(len, said.values()))


def measure(source: Path, kind: str, options: list[str], seed: int, work: Path) -> dict[str, float]:
    result = work / "result.json"
    if not result.exists():
        corpus, sentences = source / "train", []
        if kind == "ten minutes":
            corpus = draw_ten_minutes(corpus, seed, work / "corpus")
        elif kind == "joined":
            sentences = join_recordings(corpus, seed, work / "corpus")
            corpus = work / "corpus"
        if (source / "extra.txt").exists():
            options = [*options, f"--lm-text={source}/extra.txt"]
        started = time.monotonic()
        hearken("train", f"--seed={seed}", *options, corpus, work / "model")
        figures = {"seconds": time.monotonic() - started}
        figures["wer"] = error_rate(work / "model", source / "test")
        if sentences:
            cut = [work / "model/work/data" / name for name in ("train", "valid")]
            figures["good"] = share_kept(sentences, cut, True)
            figures["spoiled"] = share_kept(sentences, cut, False)
        result.write_text(json.dumps(figures))
    return dict(json.loads(result.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("an4", "russian", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()

    def run(source: Path, kind: str, from_encoder: bool) -> dict[str, float]:
        name = f"{source.name}, {kind}, {'--from' if from_encoder else 'filterbanks'}"
        how = "from" if from_encoder else "plain"
        folder = args.work / f"{source.name}-{kind.split()[0]}-{how}"
        options = [f"--from={ENCODER}"] * from_encoder
        # The longest runs are made once.
        seeds = 1 if kind == "joined" or (source, kind) == (args.russian, "all") else args.seeds
        runs = [
            measure(source, kind, options, seed, folder / str(seed)) for seed in range(1, seeds + 1)
        ]
        means = {figure: mean(one[figure] for one in runs) for figure in runs[0]}
        rates = ", ".join(f"{one['wer']:.2f}" for one in runs)
        print(f"{name}: WER {means['wer']:.2f} ({rates}) in {means['seconds']:.0f} s", flush=True)
        return means

    run(args.an4, "ten minutes", False)
    ten = run(args.an4, "ten minutes", True)
    run(args.an4, "all", False)
    whole = run(args.an4, "all", True)
    joined = run(args.an4, "joined", True)
    print(f"kept {joined['good']:.1f}% of the good audio, and {joined['spoiled']:.1f}% of the rest")
    plain = run(args.russian, "ten minutes", False)
    russian = run(args.russian, "ten minutes", True)
    run(args.russian, "all", False)
    run(args.russian, "all", True)
    limits = {
        "ten minutes of AN4, at most 5": ten["wer"] <= 5,
        "all of AN4, at most 2.5": whole["wer"] <= 2.5,
        "joined, within a point of the cut files": joined["wer"] <= whole["wer"] + 1,
        "joined, 90% of the good audio": joined["good"] >= 90,
        "ten minutes of Russian, a quarter fewer errors": russian["wer"] <= 0.75 * plain["wer"],
    }
    if missed := [limit for limit, holds in limits.items() if not holds]:
        sys.exit("MISSED: " + "; ".join(missed))


if __name__ == "__main__":
    main()
