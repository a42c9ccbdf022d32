"""From audio to words."""

import os
from typing import Any

from numpy.typing import ArrayLike

from hearken._arguments import Option, Path, c_options, c_rate, c_samples, c_text
from hearken._library import Handle, OptionError, library
from hearken.result import Result, call_for_result
from hearken.stream import Stream


class Model:
    """A model directory, a Hugging Face folder, or "hf:OWNER/NAME". Threads may share it.

    Audio is the path of any audio or video file, or an array of floats from -1 to 1 or of int16. An
    array is at the model's rate unless `sample_rate` says otherwise. A call's options come on top
    of the model's.
    """

    def __init__(self, name: Path, **options: Option) -> None:
        self._handle = Handle(
            library.hearken_model_free, library.hearken_model_open, c_text(name), c_options(options)
        )
        self.sample_rate: int = library.hearken_model_sample_rate(self._handle)

    def transcribe(
        self, audio: Path | ArrayLike, sample_rate: int | None = None, **options: Option
    ) -> Result:
        is_file = isinstance(audio, str | os.PathLike)
        function = library.hearken_transcribe_file if is_file else library.hearken_transcribe
        return call_for_result(
            function, self._handle, *self._audio(audio, sample_rate), c_options(options)
        )

    def align(
        self, audio: Path | ArrayLike, text: str, sample_rate: int | None = None, **options: Option
    ) -> Result:
        """Forced alignment: the times of the words of `text`, and of their phones or letters."""
        is_file = isinstance(audio, str | os.PathLike)
        function = library.hearken_align_file if is_file else library.hearken_align
        arguments = (*self._audio(audio, sample_rate), c_text(text), c_options(options))
        return call_for_result(function, self._handle, *arguments)

    def stream(self, sample_rate: int | None = None, **options: Option) -> Stream:
        arguments = (self._handle, self._rate(sample_rate), c_options(options))
        return Stream(Handle(library.hearken_stream_free, library.hearken_stream_open, *arguments))

    def _rate(self, sample_rate: int | None) -> int:
        return self.sample_rate if sample_rate is None else c_rate(sample_rate)

    def _audio(self, audio: Path | ArrayLike, sample_rate: int | None) -> tuple[Any, ...]:
        if not isinstance(audio, str | os.PathLike):
            samples = c_samples(audio)
            return samples.ctypes, samples.size, self._rate(sample_rate)
        if sample_rate is not None:
            raise OptionError("a file has its own sample rate; for raw samples give raw_rate")
        return (c_text(audio),)
