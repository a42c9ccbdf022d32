"""Decode with flashlight-text or pyctcdecode, each in its own environment.

It loads once. Then, for each line of JSON settings on standard input, it decodes the files that
the line names and prints a line with the seconds of the search alone and the hypotheses.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Decode = Callable[[np.ndarray], str]
Configure = Callable[[dict[str, Any]], Decode]


def flashlight(tokens: list[str], lm_path: str, words: list[str]) -> Configure:
    """Set up the lexicon decoder as torchaudio does: each word ends in |, with max smearing."""
    from flashlight.lib.text import decoder as fl
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

    names = Dictionary([*words, "<unk>"])
    lm = KenLM(lm_path, names)
    separator = tokens.index("|")
    trie = fl.Trie(len(tokens), separator)
    start = lm.start(False)
    for index, word in enumerate(words):
        trie.insert(
            [tokens.index(letter) for letter in word + "|"], index, lm.score(start, index)[1]
        )
    trie.smear(fl.SmearingMode.MAX)

    def configure(settings: dict[str, Any]) -> Decode:
        options = fl.LexiconDecoderOptions(
            beam_size=settings["size"],
            beam_size_token=settings["tokens"],
            beam_threshold=settings["beam"],
            lm_weight=settings["lm_weight"] * math.log(10),
            word_score=-settings["word_penalty"],
            unk_score=-math.inf,
            sil_score=0,
            log_add=False,
            criterion_type=fl.CriterionType.CTC,
        )
        decoder = fl.LexiconDecoder(options, trie, lm, separator, 0, len(words), [], False)

        def decode(scores: np.ndarray) -> str:
            best = decoder.decode(scores.ctypes.data, *scores.shape)[0]
            return " ".join(words[index] for index in best.words if index >= 0)

        return decode

    return configure


def pyctcdecode(tokens: list[str], lm_path: str, words: list[str]) -> Configure:
    """Set up the decoder with the model's unigrams, as its manual advises."""
    from pyctcdecode import build_ctcdecoder

    decoder = build_ctcdecoder(tokens, lm_path, words)

    def configure(settings: dict[str, Any]) -> Decode:
        decoder.reset_params(alpha=settings["lm_weight"], beta=-float(settings["word_penalty"]))
        return lambda scores: decoder.decode(
            scores,
            beam_width=settings["size"],
            beam_prune_logp=-settings["beam"],
            token_min_logp=-settings["token_beam"],
        )

    return configure


def main() -> None:
    """Take the peer's name, vocab.json, the ARPA file and a word list."""
    peer, vocab_path, lm_path, words_path = sys.argv[1:]
    vocab = json.loads(Path(vocab_path).read_text())
    tokens = [token.lower() for token in sorted(vocab, key=vocab.get)]
    setup = {"flashlight-text": flashlight, "pyctcdecode": pyctcdecode}[peer]
    configure = setup(tokens, lm_path, Path(words_path).read_text().split())
    for line in sys.stdin:
        settings = json.loads(line)
        decode = configure(settings)
        seconds, hypotheses = 0.0, []
        for path in map(Path, settings["files"]):
            logits = np.load(path)
            scores = np.ascontiguousarray(logits - np.logaddexp.reduce(logits, 1, keepdims=True))
            start = time.perf_counter()
            hypotheses.append(f"{path.stem} {decode(scores).upper()}\n")
            seconds += time.perf_counter() - start
        print(json.dumps([seconds, "".join(hypotheses)]), flush=True)


if __name__ == "__main__":
    main()
