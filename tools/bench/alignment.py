#!/usr/bin/env python3
"""Measure hearken align on festvox-ru: word boundaries, planted errors and a long recording.

Example: tools/bench/alignment.py build/release-check/festvox_ru build/release-check/align
"""

import argparse
import array
import csv
import json
import random
import statistics
import subprocess
import sys
import wave
from dataclasses import dataclass
from pathlib import Path

HEARKEN = Path(__file__).resolve().parents[2] / "build/bin/hearken"
RATE = 16000
SUSPECT_SCORE = 10  # From which hearken align calls a transcript probably wrong.
MOST_ERROR = 40  # The limits of a release: milliseconds, and percent.
LEAST_AT_TOP = 90
FATES = ("noise", "not written", "not said")

# The labels' phones that each letter may be said as; "-" is none, and "+" joins two. A doubled
# consonant is soft and a doubled vowel stressed. A letter that is written twice may be said once.
SOUNDS = {
    "а": "aa a ay ae",
    "о": "oo a ay ae",
    "у": "uu u ur",
    "ы": "yy y ay",
    "э": "ee e y ay ae",
    "и": "ii i ae yy y ay j+ii j+i j+ae",
    "е": "ee e i ae oo y ay j+ee j+e j+i j+ae j+oo",
    "ю": "uu u ur j+uu j+u j+ur",
    "я": "aa a ae i ay j+aa j+a j+ae j+i",
    "б": "b bb p pp",
    "в": "v vv f ff -",
    "г": "g gg k kk v h",
    "д": "d dd t tt -",
    "ж": "zh sh",
    "з": "z zz s ss sch",
    "й": "j",
    "к": "k kk g gg",
    "л": "l ll -",
    "м": "m mm",
    "н": "n nn",
    "п": "p pp b bb",
    "р": "r rr",
    "с": "s ss z zz c sch",
    "т": "t tt d dd -",
    "ф": "f ff v vv",
    "х": "h hh",
    "ц": "c",
    "ч": "ch sh -",
    "ш": "sh zh",
    "щ": "sch",
    "ъ": "-",
    "ь": "-",
}


@dataclass
class Utterance:
    key: str
    audio: Path
    words: list[str]


def read_set(directory):
    def read(name):
        lines = (directory / name).read_text(encoding="utf-8").splitlines()
        return dict(line.split(maxsplit=1) for line in lines)

    audio = read("wav.scp")
    return [Utterance(key, Path(audio[key]), text.split()) for key, text in read("text").items()]


def read_phones(utterance):
    """(name, start, end) of each label but the pauses."""
    path = utterance.audio.parents[1] / "lab" / f"{utterance.key}.lab"
    rows = [line.split() for line in path.read_text().splitlines()[1:] if line.strip()]
    starts = [0.0] + [float(row[0]) for row in rows]
    return [(row[2], starts[i], starts[i + 1]) for i, row in enumerate(rows) if row[2] != "pau"]


def labelled_edges(utterance):
    """(word, "start" or "end", seconds, is beside a pause) of each edge that is certain.

    An edge is certain if every way to read the phones as the text's letters puts it in one place.
    """
    phones = read_phones(utterance)
    names = [phone[0] for phone in phones]

    def read(word, first):
        places = {first}
        for i, letter in enumerate(word):
            ways = [[] if way == "-" else way.split("+") for way in SOUNDS[letter].split()]
            if word[i + 1 : i + 2] == letter:
                ways.append([])
            places = {
                p + len(way) for p in places for way in ways if names[p : p + len(way)] == way
            }
        return places - {first}

    cuts = [{0}]
    for word in utterance.words:
        cuts.append({end for first in cuts[-1] for end in read(word, first)})
    cuts[-1] &= {len(phones)}
    for i, word in reversed(list(enumerate(utterance.words))):
        cuts[i] = {first for first in cuts[i] if read(word, first) & cuts[i + 1]}
    edges = []
    for i, places in enumerate(cuts):
        if len(places) != 1:
            continue
        (cut,) = places
        pause = cut in (0, len(phones)) or phones[cut - 1][2] < phones[cut][1]
        if cut > 0:
            edges.append((i - 1, "end", phones[cut - 1][2], pause))
        if cut < len(phones):
            edges.append((i, "start", phones[cut][1], pause))
    return edges


def align(model, utterances, directory):
    """Returns each utterance's words, the ranking's rows, and the run's use of resources."""
    data, out = directory / "data", directory / "out"
    data.mkdir(parents=True, exist_ok=True)
    ordered = sorted(utterances, key=lambda u: u.key)
    for name, value in (("wav.scp", lambda u: u.audio), ("text", lambda u: " ".join(u.words))):
        (data / name).write_text("".join(f"{u.key} {value(u)}\n" for u in ordered), "utf-8")
    with open(directory / "log", "w") as log:
        command = [HEARKEN, "align", "--format=json", "--num-threads=1", model, data, out]
        subprocess.run(
            ["time", "-f", "%U %S %M", "-o", directory / "usage", *command], stderr=log, check=True
        )
    user, system, kilobytes = map(float, (directory / "usage").read_text().split())
    results = map(json.loads, (out / "words.json").read_text("utf-8").splitlines())
    with open(out / "ranking.tsv", encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    usage = f"{user + system:.1f} s of CPU, {kilobytes / 1024:.0f} MB"
    return {result["key"]: result["words"] for result in results}, rows, usage


def describe(errors):
    within = [
        f"{100 * statistics.mean(e <= ms + 0.01 for e in errors):.1f}%" for ms in (20, 50, 100)
    ]
    return (
        f"{len(errors)} edges, mean {statistics.mean(errors):.0f} ms, median "
        f"{statistics.median(errors):.0f} ms, within 20, 50 and 100 ms: {', '.join(within)}"
    )


def measure_boundaries(utterances, words):
    errors: dict[bool, list[float]] = {False: [], True: []}
    for utterance in utterances:
        found = words[utterance.key]
        if len(found) != len(utterance.words):
            sys.exit(f"{utterance.key} lost words, though its transcript is right")
        for word, side, seconds, pause in labelled_edges(utterance):
            errors[pause].append(1000 * abs(found[word][side] - seconds))
    both = errors[False] + errors[True]
    print(f"Boundaries, of {2 * sum(len(u.words) for u in utterances)} edges of words")
    print(f"  all that are certain: {describe(both)}")
    print(f"  between words: {describe(errors[False])}")
    print(f"  beside a pause: {describe(errors[True])}")
    return statistics.mean(both)


def plant_errors(utterances, rng):
    """For each kind of error, a copy of each utterance with one, and the word where it is."""
    running_text = [word for u in utterances for word in u.words]
    planted: dict[str, list[tuple[Utterance, int]]] = {}
    for i, u in enumerate(utterances):
        at = rng.randrange(len(u.words))
        other = rng.choice([word for word in running_text if word != u.words[at]])
        for kind, words in {
            "substituted": [*u.words[:at], other, *u.words[at + 1 :]],
            "dropped": u.words[:at] + u.words[at + 1 :],
            "added": [*u.words[:at], other, *u.words[at:]],
            "swapped": utterances[i - 1].words,
        }.items():
            planted.setdefault(kind, []).append((Utterance(f"{u.key}-{kind}", u.audio, words), at))
    return planted


def measure_ranking(utterances, planted, rows):
    """Each transcript is scored on its own, so one run serves for any mixture of them."""
    worst = {row["key"]: row for row in reversed(rows)}
    right = [float(worst[u.key]["score"]) for u in utterances]
    count = len(right)
    print(f"Planted errors, in every tenth of {count} transcripts, in all ten ways")
    print(f"  right transcripts that score {SUSPECT_SCORE} or more: ", end="")
    print(sum(score >= SUSPECT_SCORE for score in right))
    found = 0
    for kind, copies in planted.items():
        wrong = [float(worst[u.key]["score"]) for u, _ in copies]
        at_top = 0
        for tenth in range(10):
            # A tie goes against the planted error.
            ranking = sorted(
                (-wrong[i], True) if i % 10 == tenth else (-right[i], False) for i in range(count)
            )
            at_top += sum(is_wrong for _, is_wrong in ranking[: len(range(tenth, count, 10))])
        placed = 0
        for u, at in copies:
            first = int(worst[u.key]["word"]) - 1
            placed += first - 1 <= at <= first + len(worst[u.key]["text"].split())
        print(
            f"  {kind}: {at_top} in the top tenth, {sum(s >= SUSPECT_SCORE for s in wrong)} score "
            f"{SUSPECT_SCORE} or more" + ("" if kind == "swapped" else f", {placed} placed right")
        )
        found += at_top
    return 100 * found / (count * len(planted))


def measure_long(model, held_out, others, minutes, directory, rng):
    """Mixes utterances into one recording, and spoils three stretches of about a minute."""
    directory.mkdir(parents=True, exist_ok=True)
    chosen = (held_out + others)[: minutes * 6]  # An utterance lasts about ten seconds.
    rng.shuffle(chosen)
    quarter = len(chosen) // 4
    fates = {quarter * n + i: fate for n, fate in enumerate(FATES, 1) for i in range(6)}
    text, expected, seconds = [], [], 0.0
    with wave.open(str(directory / "long.wav"), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        for i, u in enumerate(chosen):
            fate = fates.get(i)
            if fate is None and u in held_out:
                expected += [(u.words[w], s, seconds + t) for w, s, t, _ in labelled_edges(u)]
            if fate != "not written":
                text += u.words
            if fate == "not said":
                continue
            with wave.open(str(u.audio)) as source:
                samples = array.array("h", source.readframes(source.getnframes()))
            if fate == "noise":
                samples = array.array("h", (s // 8 + rng.randint(-8000, 8000) for s in samples))
            recording.writeframes(samples.tobytes())
            seconds += len(samples) / RATE
    words, rows, usage = align(model, [Utterance("long", directory / "long.wav", text)], directory)
    (directory / "long.wav").unlink()
    errors = [
        min((1000 * abs(w[side] - at) for w in words["long"] if w["word"] == word), default=1e4)
        for word, side, at in expected
    ]
    hidden = sum(len(chosen[i].words) for i, fate in fates.items() if fate != "not written")
    print(f"One recording of {seconds / 60:.0f} minutes and {len(text)} words: {usage}")
    print(f"  {len(text) - len(words['long'])} words have no times; {hidden} cannot be heard")
    print(f"  its held-out utterances: {describe(errors)}, worst {max(errors):.0f} ms")
    for row in rows[:4]:
        print(f"  score {row['score']}: {row['start']} to {row['end']} s, word {row['word']}")
    return statistics.mean(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path, help="the work directory of egs/festvox_ru")
    parser.add_argument("work", type=Path, help="where to write")
    parser.add_argument("--set", default="test", choices=["valid", "test"])
    parser.add_argument("--minutes", type=int, default=60, help="of the long recording; 0 for none")
    args = parser.parse_args()
    model, work = args.recipe / "model", args.work.resolve()
    utterances = read_set(args.recipe / "data" / args.set)
    planted = plant_errors(utterances, random.Random(1))
    copies = [u for kind in planted.values() for u, _ in kind]
    words, rows, _ = align(model, utterances + copies, work / "short")
    error = measure_boundaries(utterances, words)
    at_top = measure_ranking(utterances, planted, rows)
    if args.minutes > 0:
        others = read_set(args.recipe / "data/train")
        long = measure_long(
            model, utterances, others, args.minutes, work / "long", random.Random(2)
        )
        error = max(error, long)
    if error > MOST_ERROR or at_top < LEAST_AT_TOP:
        sys.exit(f"missed: a mean error of {MOST_ERROR} ms, or {LEAST_AT_TOP}% in the top tenth")


if __name__ == "__main__":
    main()
