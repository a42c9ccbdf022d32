"""Test audio for robustness.py. Samples are at 16 kHz, with a full scale of 1."""

import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

RATE = 16000
MINUTE = 60 * RATE
RAW = ["-t", "f32", "-r", str(RATE), "-c", "1", "-"]

Samples: TypeAlias = NDArray[np.float64]


@dataclass
class Clip:
    samples: Samples
    words: list[str]
    speaker: str


def run_sox(inputs: list[str], effects: list[str]) -> Samples:
    command = ["sox", "-V1", "-R", *inputs, *RAW, *effects]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return np.frombuffer(output, np.float32).astype(np.float64)


def read_audio(path: Path) -> Samples:
    return run_sox([str(path)], [])


def write_audio(path: Path, samples: Samples) -> None:
    """As a WAV of floats."""
    data = samples.astype("<f4").tobytes()
    form = struct.pack("<IHHIIHH", 16, 3, 1, RATE, 4 * RATE, 4, 32)
    body = b"WAVEfmt " + form + b"data" + struct.pack("<I", len(data)) + data
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)


def read_table(path: Path) -> dict[str, str]:
    rows = (line.split(maxsplit=1) for line in path.read_text().splitlines())
    return {key: value for key, value in rows}


def read_data(directory: Path) -> list[Clip]:
    text, speakers = read_table(directory / "text"), read_table(directory / "utt2spk")
    return [
        Clip(read_audio(Path(path)), text[key].lower().split(), speakers[key])
        for key, path in read_table(directory / "wav.scp").items()
    ]


def level(samples: Samples) -> float:
    return float(np.sqrt(np.mean(samples**2)))


def padded(samples: Samples, noise: float, random: np.random.Generator) -> Samples:
    before, after = (
        noise * level(samples) * random.standard_normal(int(RATE * random.uniform(0.1, 2)))
        for _ in range(2)
    )
    return np.concatenate([before, samples, after])


def at_snr(samples: Samples, noise: Samples, decibels: float) -> Samples:
    gain: float = level(samples) / level(noise) * 10 ** (-decibels / 20)
    return samples + gain * noise


def reverberant(samples: Samples, rt60: float, random: np.random.Generator) -> Samples:
    """The tail is decaying noise, with half the energy of the direct sound."""
    times = np.arange(int(rt60 * RATE)) / RATE
    response = random.standard_normal(len(times)) * 10 ** (-3 * times / rt60) * (times > 0.003)
    response /= np.sqrt(2 * np.sum(response**2))
    response[0] = 1
    length = len(samples) + len(response)
    size = 1 << length.bit_length()
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[:length]


def telephoned(samples: Samples) -> Samples:
    """Through 300 to 3400 Hz, and mu-law at 8 kHz."""
    line = ["-t", "ul", "-r", "8000", "-c", "1", "-"]
    data = (0.5 * samples / np.abs(samples).max()).astype("<f4").tobytes()
    for arguments in [*RAW, *line, "sinc", "300-3400"], [*line, *RAW]:
        command = ["sox", "-V1", "-R", *arguments]
        data = subprocess.run(command, input=data, check=True, stdout=subprocess.PIPE).stdout
    return np.frombuffer(data, np.float32).astype(np.float64)


def in_a_row(
    clips: list[Clip], pause: tuple[float, float], gain: float, random: np.random.Generator
) -> list[Clip]:
    """Recordings of 30 clips, with zeros between. Every other speaker gets the gain."""
    speakers = list(dict.fromkeys(clip.speaker for clip in clips))
    recordings = []
    for first in range(0, len(clips), 30):
        some = clips[first : first + 30]
        parts = []
        for clip in some:
            parts.append(clip.samples * gain ** (speakers.index(clip.speaker) % 2))
            parts.append(np.zeros(int(RATE * random.uniform(*pause))))
        words = [word for clip in some for word in clip.words]
        recordings.append(Clip(np.concatenate(parts[:-1]), words, ""))
    return recordings


def melody(kind: str, random: np.random.Generator) -> Samples:
    notes = [
        run_sox(["-n"], ["synth", "0.6", kind, f"%{semitones}", "gain", "-12"])
        for semitones in (-21, -17, -14, -12, -9, -7, -5, -2, 0, 3)
    ]
    parts = []
    for _ in range(160):
        note = notes[random.integers(len(notes))][: int(RATE * random.uniform(0.15, 0.6))]
        parts.append(note * np.sqrt(np.hanning(len(note))))
    return np.concatenate(parts)


def clicks(width: int, random: np.random.Generator) -> Samples:
    samples = 1e-4 * random.standard_normal(MINUTE)
    for start in random.integers(MINUTE - width, size=150):
        samples[start : start + width] += random.uniform(-0.5, 0.5, width)
    return samples


def rumble(slope: float, random: np.random.Generator) -> Samples:
    """Noise whose power falls with frequency to this power, and whose level wanders."""
    spectrum = np.fft.rfft(random.standard_normal(MINUTE))
    noise = np.fft.irfft(spectrum / np.maximum(np.arange(len(spectrum)), 3000) ** (slope / 2))
    decibels = np.interp(
        np.arange(MINUTE), np.linspace(0, MINUTE, 200), random.uniform(-30, 0, 200)
    )
    samples: Samples = 0.1 * noise / level(noise) * 10 ** (decibels / 20)
    return samples
