"""From Python's values to those of the C interface."""

import ctypes
import os
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearken._library import OptionError

Path = str | os.PathLike[str]
Option = bool | int | float | Path | Iterable[str] | None

_MOST_CHANNELS = 8
_LISTS = {"hotwords": "hotword-list", "phrases": "phrase-list"}


def c_text(text: Path) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise OptionError(f"{text!r} holds a null character")
    return encoded


def _setting(name: str, value: Option) -> bytes:
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value)
    elif isinstance(value, Iterable):
        if name not in _LISTS:
            raise OptionError(f"only hotwords and phrases take a list, not {name}")
        name, text = _LISTS[name], "\n".join(" ".join(line.split()) for line in value)
    else:
        text = str(value).lower()
    return c_text(f"--{name}={text}")


def c_options(options: Mapping[str, Option]) -> ctypes.Array[ctypes.c_char_p]:
    """An option that is None is left out."""
    settings = [_setting(name, value) for name, value in options.items() if value is not None]
    return (ctypes.c_char_p * (len(settings) + 1))(*settings, None)


def c_rate(sample_rate: float) -> int:
    if not 0 < sample_rate < 2**31 or sample_rate != int(sample_rate):
        raise OptionError(f"the sample rate must be a whole number of Hz, not {sample_rate}")
    return int(sample_rate)


def c_samples(audio: ArrayLike) -> NDArray[np.float32]:
    """One channel, from -1 to 1. Of two axes, the channels are the last if it is short enough."""
    given = np.asarray(audio)
    if given.dtype.kind == "i" and given.dtype.itemsize in (2, 4):
        scale = 2.0 ** (1 - 8 * given.dtype.itemsize)
    elif given.dtype.kind == "f":
        scale = 1.0
    else:
        found = given.dtype if given.ndim > 0 else type(audio).__name__
        raise TypeError(f"samples must be an array of floats, int16 or int32, not {found}")
    if given.ndim not in (1, 2):
        raise OptionError(f"samples must have one or two axes, not the shape {given.shape}")
    samples = given.astype(np.float32, copy=False)
    if samples.size == 0:
        return samples.ravel()
    if given.ndim == 2:
        samples = samples.mean(
            axis=0 if given.shape[1] > max(given.shape[0], _MOST_CHANNELS) else 1
        )
    if scale != 1:
        samples = samples * np.float32(scale)
    elif 100 < max(samples.max(), -samples.min()) < np.inf:
        raise OptionError("float samples must run from -1 to 1; divide these by 32768")
    return np.ascontiguousarray(samples)
