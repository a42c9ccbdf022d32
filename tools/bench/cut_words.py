#!/usr/bin/env python3
"""Cut a Kaldi data directory into single words, by hearken align, and write one of those.

Example: tools/bench/cut_words.py model data/test words/test
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from changed_audio import RATE, read_audio, read_table, write_audio
from robustness import HEARKEN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "data", "out"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    out: Path = args.out.resolve()
    (out / "wav").mkdir(parents=True, exist_ok=True)
    paths, speakers = read_table(args.data / "wav.scp"), read_table(args.data / "utt2spk")
    tables: dict[str, str] = {"wav.scp": "", "text": "", "utt2spk": ""}
    with tempfile.TemporaryDirectory() as aligned:
        command = [HEARKEN, "align", "--format=json", args.model, args.data, aligned]
        subprocess.run(list(map(str, command)), check=True)
        results = [
            json.loads(line) for line in Path(aligned, "words.json").read_text().splitlines()
        ]
    for result in results:
        key = result["key"]
        samples = read_audio(Path(paths[key]))
        for index, word in enumerate(result["words"]):
            name = f"{key}-{index:02}"
            audio = out / "wav" / f"{name}.wav"
            write_audio(audio, samples[int(word["start"] * RATE) : int(word["end"] * RATE)])
            for table, value in zip(tables, (audio, word["word"], speakers[key]), strict=True):
                tables[table] += f"{name} {value}\n"
    for table, text in tables.items():
        (out / table).write_text(text)


if __name__ == "__main__":
    main()
