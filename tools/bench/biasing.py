"""Decode each utterance with its own hotwords, and print the error rates on listed and other words.

Usage: biasing.py MODEL POSTERIORS.scp BIASING.tsv [option of hearken decode]...

The table has a key, a transcript, its rare words and its list in each row (Le and others, 2021). An
insertion counts against the listed words if the inserted word is one of them.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def wrong_words(reference: list[str], found: list[str]) -> list[str]:
    """Return the reference's word for each substitution or deletion, and each inserted word."""
    row = [found[:count] for count in range(len(found) + 1)]
    for said in reference:
        above, row = row, [[*row[0], said]]
        for index, heard in enumerate(found):
            matched = above[index] + [said] * (said != heard)
            row.append(min(matched, [*above[index + 1], said], [*row[index], heard], key=len))
    return row[-1]


def decode(model: str, entry: str, options: list[str]) -> list[str]:
    """Return the words of one line of the script file."""
    command = ["hearken", "decode", "--num-threads=1", *options, model, "scp:-"]
    result = subprocess.run(command, input=entry, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return result.stdout.lower().split()[1:]


def main() -> None:
    """Print a line without the lists, and one with them."""
    model, script, table, *options = sys.argv[1:]
    entries = {line.split()[0]: line for line in Path(script).read_text().splitlines()}
    counts: Counter[tuple[str, bool]] = Counter()
    with tempfile.NamedTemporaryFile("w") as hotwords:
        for line in Path(table).read_text().splitlines():
            key, text, _, listing = line.split("\t")
            if key not in entries:
                continue
            listed = json.loads(listing)
            Path(hotwords.name).write_text("\n".join(listed))
            counts.update(("words", word in listed) for word in text.split())
            for way, given in {
                "without": [],
                "with": [f"--hotwords={hotwords.name}", *options],
            }.items():
                wrong = wrong_words(text.split(), decode(model, entries[key], given))
                counts.update((way, word in listed) for word in wrong)
    for way in ("without", "with"):
        parts = [
            f"{name} {100 * counts[way, kind] / counts['words', kind]:.2f} "
            f"[ {counts[way, kind]} / {counts['words', kind]} ]"
            for name, kind in (("listed", True), ("others", False))
        ]
        print(way, *parts)


if __name__ == "__main__":
    main()
