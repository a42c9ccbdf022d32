"""The benchmarks of graph building, decoding and hotwords with a 2.7M-n-gram trigram.

The model, the posteriors and the Python peers are made once, under ~/.cache/hearken.
"""

import json
import random
import re
import shutil
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import decoders
import graph_builds
import numpy as np
from arrays import read_archive, write_archive
from commands import BIN, CACHE, HERE, ROOT, environment, run
from decoders import Curve, Settings, trace, word_error_rate
from huggingface_hub import hf_hub_download
from plot import plot

FRAME_SHIFT = 0.02
SKIP_BLANKS = "--blank-threshold=0.95"
SEARCH, WHOLE = "Search alone", "Whole process"
HEADING = (
    "| Peer's search | WER | Seconds | Ours | WER | Seconds | Times faster |\n" + "|---" * 7 + "|"
)
PYTHON_PEERS = {
    "flashlight-text": ["flashlight-text==0.0.7", "numpy"],
    "pyctcdecode": ["pyctcdecode==0.5.0", "kenlm==0.3.0"],
}


class Material:
    """The language model, and wav2vec2's posteriors of the corpus with noise."""

    def __init__(self, corpus: Path, work: Path) -> None:
        """Make what the cache lacks, and write the test speakers' scores as an archive."""
        self.corpus, self.lm = corpus, CACHE / "big-lm"
        run([HERE / "make-big-lm.sh", self.lm])
        recipe = self.run_recipe(1)

        self.vocab = Path(hf_hub_download("facebook/wav2vec2-base-960h", "vocab.json"))
        self.dev, self.test = recipe / "data/dev.txt", recipe / "data/test.txt"
        self.logits, self.scores = work / "logits", work / "scores.ark"
        self.logits.mkdir()
        tested = self.files(self.test)
        posteriors = read_archive(recipe / "posteriors.ark")
        for key, scores in posteriors.items():
            np.save(self.logits / f"{key}.npy", scores)
        write_archive(self.scores, ((path.stem, posteriors[path.stem]) for path in tested))
        self.seconds = FRAME_SHIFT * sum(len(posteriors[path.stem]) for path in tested)
        lexicon = (self.lm / "dict/lexicon.txt").read_text().splitlines()
        self.words = sorted({line.split()[0] for line in lexicon})

    def run_recipe(self, seed: int) -> Path:
        """Make the posteriors under one draw of the noise, and return their folder."""
        recipe = CACHE / f"wav2vec2{f'-seed{seed}' * (seed > 1)}"
        options: list[str | Path] = ["--corpus", self.corpus, "--lm", self.lm / "lm.arpa"]
        options += ["--snr", "10", "--seed", str(seed), "--work-dir", recipe, "--stop-stage", "2"]
        run([ROOT / "egs/wav2vec2/run.sh", *options])
        return recipe

    def write_hour(self, scores: Path, references: Path) -> float:
        """Write the test speakers under two draws of the noise, and return their seconds."""
        lines = self.test.read_text().splitlines()
        draws = {seed: read_archive(self.run_recipe(seed) / "posteriors.ark") for seed in (1, 2)}
        keys = [line.split()[0] for line in lines]
        write_archive(scores, ((f"{s}-{k}", draw[k]) for s, draw in draws.items() for k in keys))
        references.write_text("".join(f"{seed}-{line}\n" for seed in draws for line in lines))
        return len(draws) * self.seconds

    def files(self, references: Path) -> list[Path]:
        """List the posteriors of those utterances."""
        lines = references.read_text().splitlines()
        return [self.logits / f"{line.split()[0]}.npy" for line in lines]


def letter_lang(material: Material, kaldi: Path, work: Path) -> Path:
    """Make T and L for Kaldi's tools, with | after each word."""
    folder, lang = work / "letter-dict", work / "letters"
    folder.mkdir()
    vocab = json.loads(material.vocab.read_text())
    units = (
        f"{name.lower().replace('<', '')} {column}\n" for name, column in vocab.items() if column
    )
    (folder / "units.txt").write_text("".join(units))
    (folder / "lexicon.txt").write_text("".join(f"{w} {' '.join(w)} |\n" for w in material.words))
    run([BIN / "make-lang", folder, lang])
    # Kaldi's lattice decoder wants an HMM model. In this one, transition k is column k - 1.
    phones = " ".join(str(column + 1) for column in range(len(vocab)))
    (lang / "topology").write_text(
        f"<Topology> <TopologyEntry> <ForPhones> {phones} </ForPhones> <State> 0 <PdfClass> 0 "
        "<Transition> 1 1.0 </State> <State> 1 </State> </TopologyEntry> </Topology>"
    )
    run([kaldi / "gmm-init-mono", lang / "topology", "1", lang / "final.mdl", lang / "tree"])
    return lang


def compare_builds(material: Material, kaldi: Path, work: Path) -> Settings:
    """Leave the letter graphs in <work>/graph and <work>/letters, and return the tuned weights."""
    arpa, phones = material.lm / "lm.arpa", work / "phones"
    run([BIN / "make-lang", "--token-fst=eesen", material.lm / "dict", phones])
    options: list[str | Path] = [
        "--tokens",
        phones / "units.txt",
        "--lexicon",
        material.lm / "dict/lexicon.txt",
    ]
    builds = {
        "CMUdict's phones": (
            graph_builds.our_build(work / "phone-graph", *options, "--lm", arpa),
            graph_builds.kaldi_build(kaldi, phones, arpa),
        )
    }
    ours = graph_builds.our_build(work / "graph", "--tokens", material.vocab, "--lm", arpa)
    sweep: list[str | Path] = [
        f"--sweep={material.dev}",
        "--save-weights",
        work / "graph",
        material.logits,
    ]
    chosen = re.findall(r"--([a-z-]+)=(\S+)", run([BIN / "hearken", "decode", *sweep]))
    weights = {name.replace("-", "_"): float(value) for name, value in chosen}
    lang = letter_lang(material, kaldi, work)
    graph_builds.add_word_penalty(kaldi, lang, weights["word_penalty"] / weights["lm_weight"])
    builds["wav2vec2's letters"] = (ours, graph_builds.kaldi_build(kaldi, lang, arpa))
    graph_builds.print_builds(builds)
    graph_builds.print_growth(material.lm, work / "phone-graph", *options)
    return weights


def trace_python_peer(
    name: str, material: Material, weights: Settings, work: Path, stack: ExitStack
) -> Curve | None:
    """Run a peer at each of its beams. pyctcdecode scores paths its own way, so it is tuned anew."""
    python = environment(name, PYTHON_PEERS[name], "/usr/bin/python3", "-m", "venv")
    if python is None:
        return None
    (work / "words").write_text("\n".join(material.words))
    arguments = name, material.vocab, material.lm / "lm.arpa", work / "words"
    decode = stack.enter_context(decoders.python_peer(python, *arguments))
    ladder: list[Settings]
    if name == "pyctcdecode":
        narrow = {"size": 16, "beam": 10, "token_beam": 5}
        grid = [{"lm_weight": a, "word_penalty": b} for a in (0.3, 0.5, 0.8) for b in (-3, -1.5, 0)]
        dev = partial(decode, files=material.files(material.dev))
        weights = min(grid, key=lambda pair: word_error_rate(material.dev, dev(pair | narrow)[1]))
        rungs = [(2, 5, 3), (4, 6, 4), (8, 6, 5), (8, 10, 5), (16, 10, 5), (32, 10, 5), (32, 12, 7)]
        ladder = [{"size": s, "beam": b, "token_beam": t} for s, b, t in rungs]
    else:
        rungs = [(8, 8, 6), (16, 8, 6), (32, 8, 6), (32, 10, 10), (64, 8, 10), (64, 10, 6)]
        rungs += [(64, 12, 16), (128, 8, 10), (128, 10, 16), (256, 12, 32)]
        ladder = [{"size": s, "beam": b, "tokens": t} for s, b, t in rungs]
    files = material.files(material.test)
    return trace(name, lambda beams: decode(weights | beams, files), ladder, material.test)


def compare_decoders(
    material: Material, kaldi: Path, work: Path, weights: Settings, rounds: int
) -> None:
    """Print the ratios at equal error rates, and plot the curves."""
    graph, scores, test = work / "graph", material.scores, material.test
    greedy = word_error_rate(test, decoders.hearken(graph, scores, "--greedy")({})[1])
    whole = partial(decoders.hearken, graph, scores, SKIP_BLANKS)
    own: list[Settings] = [
        {"beam": beam, "max-active": most} for beam in (4, 5, 6, 8) for most in (20, 25, 30, 50)
    ]
    own += [{"beam": 10, "max-active": most} for most in (30, 100)]
    lattice: Settings = {"lattice-beam": 6}

    def trace_kaldi(program: str, extra: Settings) -> Curve:
        files = kaldi / program, work / "letters", scores
        ladder = [beams | {"min-active": 1} | extra for beams in own]
        return trace(f"Kaldi {program}", decoders.kaldi(*files, weights["lm_weight"]), ladder, test)

    best = trace("Hearken", whole(), own, test)
    search = trace("Hearken", decoders.hearken_search(graph, scores, SKIP_BLANKS), own, test)
    lattices = whole("--lattices=ark:/dev/null")
    with_lattices = trace("Hearken, lattices", lattices, [b | lattice for b in own], test)
    unknown = trace("Hearken, unknown words", whole("--unknown-words"), own, test)
    rows = [(trace_kaldi("decode-faster", {}), {SEARCH: search, WHOLE: best})]
    rows.append((trace_kaldi("latgen-faster-mapped", lattice), {WHOLE: with_lattices}))
    with ExitStack() as stack:
        for name in PYTHON_PEERS:
            if curve := trace_python_peer(name, material, weights, work, stack):
                # pyctcdecode spells words that its model lacks; the others cannot.
                rows.append((curve, {WHOLE: unknown if name == "pyctcdecode" else best}))
        print(f"{material.seconds:.0f} s of audio; greedy WER {greedy:.2f}; {weights}\n\n{HEADING}")
        for row in rows:
            decoders.print_ratios(*row, rounds)
    picture = ROOT / "build/wer-against-speed.svg"
    curves = [best, with_lattices, unknown, *(peer for peer, _ in rows)]
    plot(curves, material.seconds, greedy, picture)
    print(f"\nThe curves are in {picture}\n")


def compare_wide_beams(
    material: Material, kaldi: Path, work: Path, weights: Settings, rounds: int
) -> None:
    """Run Kaldi at a beam of 13 and 7,000 active states, on an hour of scores.

    Kaldi's option counts in the graph's costs, and ours in the scores' log-probabilities. These
    differ by the language model's weight, so 13 is tried in both units. In Kaldi's, we take our
    fastest settings that are as accurate; in ours, the same settings.
    """
    graph, scores, references = work / "graph", work / "hour.ark", work / "hour.txt"
    print(f"{material.write_hour(scores, references):.0f} s of audio\n\n{HEADING}")
    peer = decoders.kaldi(kaldi / "decode-faster", work / "letters", scores, weights["lm_weight"])
    ways = {SEARCH: decoders.hearken_search, WHOLE: decoders.hearken}
    same: list[Settings] = [{"beam": 13, "max-active": 7000}]
    narrower: list[Settings] = [
        {"beam": beam, "max-active": most} for beam in (8, 10, 13) for most in (50, 100, 200, 500)
    ]
    for beam, ladder in (13 * weights["lm_weight"], narrower + same), (13, same):
        wide: Settings = {"beam": beam, "max-active": 7000}
        ours = {n: trace(n, way(graph, scores), ladder, references) for n, way in ways.items()}
        decoders.print_ratios(trace("Kaldi decode-faster", peer, [wide], references), ours, rounds)
    print()


def compare_hotwords(material: Material, work: Path) -> None:
    """List the test set's rare words among as many others, and print how many are recognised."""

    def by_key(text: str) -> dict[str, Counter[str]]:
        return {line.split()[0]: Counter(line.split()[1:]) for line in text.splitlines()}

    counts = Counter((material.lm / "text").read_text().upper().split())
    said = by_key(material.test.read_text())
    rare = {word for words in said.values() for word in words if counts[word] <= 5}
    unsaid = [
        word for word in map(str.upper, material.words) if counts[word] <= 5 and word not in rare
    ]
    listed = sorted(rare) + random.Random(1).sample(unsaid, len(rare))
    (work / "hotwords").write_text("\n".join(listed))
    groups = [{w for w in rare if counts[w] > 0}, {w for w in rare if counts[w] == 0}]
    print(
        f"| Hotwords | Recall of {len(groups[0])} rare words | Of {len(groups[1])} new words | WER | Seconds |"
    )
    print("|---|---|---|---|---|")
    for name, options in (("None", []), (f"{len(listed)}", [f"--hotwords={work}/hotwords"])):
        seconds, text = decoders.hearken(work / "graph", material.scores, *options)({})
        heard = by_key(text)
        recalls = [
            sum(min(n, heard[key][w]) for key in said for w, n in said[key].items() if w in group)
            / sum(n for words in said.values() for w, n in words.items() if w in group)
            for group in groups
        ]
        rate = word_error_rate(material.test, text)
        print(f"| {name} | {recalls[0]:.0%} | {recalls[1]:.0%} | {rate:.2f} | {seconds:.2f} |")


def run_all(corpus: Path, kaldi: Path, rounds: int) -> None:
    """Print the tables."""
    work = ROOT / "build/bench-graphs"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    material = Material(corpus, work)
    weights = compare_builds(material, kaldi, work)
    compare_decoders(material, kaldi, work, weights, rounds)
    compare_wide_beams(material, kaldi, work, weights, rounds)
    compare_hotwords(material, work)
    shutil.rmtree(work)
