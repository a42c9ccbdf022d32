"""Write a Hugging Face CTC model's logits for each recording as <key>.npy, and its vocab.json.

This is the user's side of the work: any script that saves [frames, tokens] arrays will do.
"""

import argparse
import json
import zlib
from pathlib import Path

import numpy as np
import soundfile
import torch
from transformers import AutoModelForCTC, AutoProcessor


def add_noise(samples: np.ndarray, snr_db: float, seed: int, key: str) -> np.ndarray:
    """Add white noise that depends only on the seed and the key."""
    noise = np.random.default_rng([seed, zlib.crc32(key.encode())]).standard_normal(len(samples))
    return samples + noise * np.sqrt(np.mean(samples**2)) * 10 ** (-snr_db / 20)


def main() -> None:
    """Export the recordings that have no file yet."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wav_scp", type=Path, help="lines of a key and an audio file")
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--model", default="facebook/wav2vec2-base-960h", help="a name or folder")
    parser.add_argument("--snr", type=float, help="add noise this many dB below the speech")
    parser.add_argument("--seed", type=int, default=1, help="seed of the noise")
    args = parser.parse_args()

    processor = AutoProcessor.from_pretrained(args.model)
    model = AutoModelForCTC.from_pretrained(args.model).eval()
    args.out_dir.mkdir(parents=True, exist_ok=True)
    (args.out_dir / "vocab.json").write_text(json.dumps(processor.tokenizer.get_vocab()))
    for line in args.wav_scp.read_text().splitlines():
        key, audio = line.split(maxsplit=1)
        target, partial = args.out_dir / f"{key}.npy", args.out_dir / f"{key}.partial"
        if target.exists():
            continue
        samples, rate = soundfile.read(audio)
        if args.snr is not None:
            samples = add_noise(samples, args.snr, args.seed, key)
        inputs = processor(samples, sampling_rate=rate, return_tensors="pt")
        with torch.inference_mode(), partial.open("wb") as file:
            np.save(file, model(**inputs).logits[0].numpy())
        partial.rename(target)


if __name__ == "__main__":
    main()
