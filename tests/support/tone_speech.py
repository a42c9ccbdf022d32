"""Speech for the fixture models, which hear the letters A, B, E, N and O as tones."""

import io
import wave
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).parent.parent / "fixtures"
STREAMING_MODEL = FIXTURES / "streaming-model-v2"
OFFLINE_MODEL = FIXTURES / "model-directory-v1"


def say(text, rate=16000):
    """16-bit samples. A full stop is a pause of a second."""
    random = np.random.default_rng(1)
    parts = []
    for letter in f" {text} ":
        if letter in " .":
            parts.append(random.uniform(-30, 30, int(rate * (0.06 if letter == " " else 1))))
        else:
            hertz = 300 * 1.5 ** "ABENO".index(letter)
            parts.append(10000 * np.sin(2 * np.pi * hertz * np.arange(int(0.09 * rate)) / rate))
    return np.concatenate(parts).astype("<i2")


def wav(text, rate=16000):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes(say(text, rate).tobytes())
    return file.getvalue()
