"""The installed Python package. tools/install/check-wheel.sh runs this."""

import dataclasses
import io
import logging
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hearken
import numpy as np
import pytest
from tone_speech import FIXTURES, OFFLINE_MODEL, STREAMING_MODEL, say, wav


@pytest.fixture(scope="module", params=[STREAMING_MODEL, OFFLINE_MODEL])
def model(request):
    return hearken.Model(request.param)


def finals(results):
    return [result.text for result in results if result.final]


def test_it_is_installed_with_its_types():
    assert "site-packages" in hearken.__file__
    assert Path(hearken.__file__).with_name("py.typed").exists()


def test_files_and_arrays(model, tmp_path):
    samples = say("NO BE ONE")
    path = tmp_path / "речь |.wav"
    path.write_bytes(wav("NO BE ONE"))
    expected = model.transcribe(path)
    assert expected.text == "NO BE ONE"
    stereo = np.stack([samples, samples])
    for audio in (
        str(path),
        samples,
        samples / 32768,
        samples.astype(">i2"),
        samples.astype(np.int32) << 16,
        stereo,
        stereo.T,
    ):
        assert model.transcribe(audio) == expected
    assert model.transcribe(say("NO BE ONE", 44100), 44100).text == "NO BE ONE"
    assert model.transcribe(FIXTURES / "tones.mp3").text == "NO A ONE A ONE ONE BE"
    assert model.transcribe(np.zeros(0)).text == ""
    assert expected.format("text", "key") == "key NO BE ONE\n"
    assert model.transcribe(wav("NO BE ONE")) == expected
    assert model.transcribe(io.BytesIO((FIXTURES / "tones.mp3").read_bytes())).words
    assert dataclasses.asdict(expected)["words"][0]["text"] == "NO"
    assert pickle.loads(pickle.dumps(expected)) == expected


def test_a_hugging_face_folder():
    assert hearken.Model(FIXTURES / "tiny-parakeet").transcribe(say("NO BE ONE")).words


def test_alignment_and_alternatives(model):
    aligned = model.align(say("NO . BE"), "No, be!", as_typed=True)
    assert [word.text for word in aligned.words] == ["No,", "be!"]
    assert [unit.text for unit in aligned.units] == list("NOBE")
    assert aligned.words[1].start == pytest.approx(1.36, abs=0.25)
    best, second = model.transcribe(say("NO BE"), nbest=2, beam=40, lattice_beam=40).alternatives
    assert best.text == "NO BE" != second.text and best.cost < second.cost


def test_a_stream(model):
    stream = model.stream(phrases=["no bone", "be a"])
    data = say(". NO BONE .").tobytes()
    results = [r for at in range(0, len(data), 999) for r in stream.accept(data[at : at + 999])]
    assert finals(results) == ["NO BONE"] and results[-1].endpoint and not results[0].final
    stream.configure(phrases=[])
    assert finals(stream.accept(say("ONE A")) + stream.end_utterance()) == ["ONE A"]
    assert finals(stream.accept(say("BE NO")) + stream.finish()) == ["BE NO"]
    with pytest.raises(hearken.OptionError, match="finished"):
        stream.accept(b"")
    streams = [model.stream(), model.stream()]
    with pytest.raises(hearken.InputError):
        hearken.Stream.accept_many(streams, [say("ONE ."), np.full(3, np.nan)])
    batch = hearken.Stream.accept_many(streams, [say("NO ."), say("BE .")])
    assert [finals(results) for results in batch] == [["NO"], ["BE"]]


def test_a_decoder():
    scores = 3 * np.eye(7)[[0, 2, 5, 6, 3, 0]]
    decoder = hearken.Decoder(STREAMING_MODEL / "graph", frame_shift=0.1)
    assert decoder.decode(scores).text == "ONE"
    (word,) = decoder.decode(scores[None], hotwords=["bone:10"]).words
    assert (word.text, word.start, word.end) == ("BONE", 0.1, 0.5)
    assert (
        hearken.Decoder(STREAMING_MODEL / "tokens.txt", greedy=True).decode(scores).text == "BONE"
    )
    with pytest.raises(hearken.InputError, match="transposed"):
        decoder.decode(scores.T)


def test_errors_and_warnings(model, tmp_path, caplog):
    with pytest.raises(hearken.InputError, match="absent"):
        model.transcribe("absent.wav")
    with pytest.raises(ValueError, match="--beam"):
        hearken.Model(STREAMING_MODEL, bean=3)
    with pytest.raises(hearken.OptionError, match="32768"):
        model.transcribe(say("NO").astype(float))
    with pytest.raises(hearken.InputError, match="NaN"):
        model.transcribe(np.full(100, np.nan))
    with pytest.raises(TypeError, match="NoneType"):
        model.transcribe(None)
    with pytest.raises(hearken.InputError, match="WAV"):
        model.stream().accept(wav("NO"))
    with pytest.raises(hearken.OptionError, match="no use"):
        model.transcribe(say("NO"), hotword_boost=9)
    (tmp_path / "cut.wav").write_bytes(wav("NO BE")[:-1000])
    with caplog.at_level(logging.WARNING, "hearken"):
        model.transcribe(tmp_path / "cut.wav")
    assert "cut short" in caplog.text


def test_threads_share_a_model(model):
    texts = 4 * ["NO BE", "ONE A BE"]
    with ThreadPoolExecutor(4) as pool:
        assert [result.text for result in pool.map(model.transcribe, map(say, texts))] == texts


def test_the_gil_is_released(model, tmp_path):
    """The library waits for a pipe that only Python can fill."""
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Timer(0.1, pipe.write_bytes, [wav("NO BE")]).start()
    assert model.transcribe(pipe).text == "NO BE"


def test_the_gpu_is_checked_and_used(monkeypatch, tmp_path):
    if not Path(hearken.__file__).with_name("libhearken-cuda.so").exists():
        pytest.skip("needs a wheel that was built with nvcc")
    assert os.access(Path(hearken.__file__).with_name("gpu-self-check"), os.X_OK)
    emulated = os.environ.get("HEARKEN_EMULATED_MODULE", "")
    if not Path(emulated).is_file():
        pytest.skip("needs the CUDA emulator (make emulator)")
    monkeypatch.setenv("HEARKEN_CUDA_MODULE", emulated)
    monkeypatch.setenv("HEARKEN_CACHE", str(tmp_path))
    assert hearken.Model(OFFLINE_MODEL, use_gpu="yes").transcribe(say("NO BE")).text == "NO BE"
    assert len(list((tmp_path / "gpu").iterdir())) == 1
