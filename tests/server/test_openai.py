"""OpenAI's transcription endpoint, through its own client and through curl."""

import gzip
import json
import subprocess
from pathlib import Path

import openai
import pytest
from tone_speech import FIXTURES, STREAMING_MODEL, wav

SPEECH = wav("NO BE . . ONE A")


def transcribe(server, audio=SPEECH, key="none", **fields):
    client = openai.OpenAI(
        base_url=server.url + "/v1", api_key=key, max_retries=0, _strict_response_validation=True
    )
    return client.audio.transcriptions.create(model="whisper-1", file=("a.wav", audio), **fields)


def curl(server, *arguments):
    command = [
        "curl",
        "-sS",
        "-w",
        "%{http_code}",
        *arguments,
        server.url + "/v1/audio/transcriptions",
    ]
    output = subprocess.check_output(command, text=True)
    return int(output[-3:]), output[:-3]


def test_each_format(serve):
    server = serve()
    assert transcribe(server, temperature=0, language="en").text == "NO BE ONE A"
    assert transcribe(server, response_format="text") == "NO BE ONE A\n"
    Path("a.wav").write_bytes(SPEECH)
    for name in ("srt", "vtt"):
        command = ["hearken", "transcribe", "--format", name, STREAMING_MODEL, "a.wav"]
        assert transcribe(server, response_format=name) == subprocess.check_output(
            command, text=True
        )
    verbose = transcribe(server, response_format="verbose_json")
    assert [segment.text for segment in verbose.segments] == ["NO BE", "ONE A"]
    assert verbose.duration == pytest.approx((len(SPEECH) - 44) / 32000)
    assert verbose.words is None
    verbose = transcribe(server, response_format="verbose_json", timestamp_granularities=["word"])
    assert verbose.words[2].word == "ONE"
    assert verbose.words[2].start == pytest.approx(2.66, abs=0.25)
    assert server.metrics()["hearken_http_responses_total 200"] == 6


def test_a_prompt_gives_hotwords(serve):
    server = serve()
    assert transcribe(server, wav("A BONE")).text != "A BONE"
    assert transcribe(server, wav("A BONE"), prompt="Names: Bone, Xavier.").text == "A BONE"


def test_a_prompt_adds_to_the_servers_hotwords(serve, tmp_path):
    (tmp_path / "names.txt").write_text("bone", encoding="utf-16")
    server = serve("--hotwords", str(tmp_path / "names.txt"))
    assert transcribe(server, wav("A BONE"), prompt="bean").text == "A BONE"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"audio": 100 * b"no audio"}, "WAV header"),
        ({"audio": b""}, "the file"),
        ({"audio": gzip.compress(SPEECH)}, "gzipped"),
        ({"audio": b"ffconcat version 1.0\nfile " + bytes(FIXTURES / "tones.mp3")}, "the file"),
        ({"response_format": "diarized_json"}, "verbose_json"),
        ({"timestamp_granularities": ["word"]}, "verbose_json"),
        ({"stream": True}, "WebSocket"),
        ({"include": ["logprobs"]}, "include"),
        ({"prompt": "a, be, no"}, "--max-hotwords"),
    ],
)
def test_a_bad_request_gets_its_cause(serve, fields, cause):
    with pytest.raises(openai.BadRequestError) as refusal:
        transcribe(serve("--max-hotwords", "2"), **fields)
    assert cause in refusal.value.body["message"]


def test_the_api_key_is_the_token(serve):
    server = serve(token="s3cret")
    assert transcribe(server, key="s3cret").text == "NO BE ONE A"
    with pytest.raises(openai.AuthenticationError):
        transcribe(server, key="s3cre")


def test_curl(serve):
    server = serve()
    file = f'file=@{FIXTURES}/tones.mp3;filename="a; name=b"'
    for header in ("Expect: 100-continue", "Transfer-Encoding: chunked"):
        status, body = curl(server, "-F", file, "-H", header)
        assert (status, json.loads(body)) == (200, {"text": "NO A ONE A ONE ONE BE"})
    assert (
        "X-Hearken-Ignored: temperature" in curl(server, "-i", "-F", file, "-F", "temperature=1")[1]
    )
    assert curl(server, "-F", f"file={FIXTURES}/tones.mp3")[0] == 400
    assert "named file" in curl(server, "-F", "model=x")[1]
    assert "multipart" in curl(server, "-d", "{}")[1]
    assert curl(server)[0] == 405
    assert openai.OpenAI(base_url=server.url + "/v1", api_key="x").models.list().data[0].id


def test_limits_on_size_and_duration(serve):
    server = serve("--max-upload", "1M", "--max-duration", "2")
    Path("large").write_bytes(bytes(20 * 2**20))
    for header in ("Expect: 100-continue", "Expect:", "Transfer-Encoding: chunked"):
        status, body = curl(server, "-F", "file=@large", "-H", header)
        assert status == 413 and "--max-upload" in body
    with pytest.raises(openai.APIStatusError, match="413.*--max-upload"):
        transcribe(server, bytes(20 * 2**20))
    with pytest.raises(openai.APIStatusError, match="413.*--max-duration"):
        transcribe(server)


def test_a_failure_in_recognition_is_the_servers(serve):
    server = serve("--max-memory", "100K", model=FIXTURES / "model-directory-v2")
    with pytest.raises(openai.InternalServerError, match="max-memory"):
        transcribe(server)
    with pytest.raises(openai.BadRequestError):
        transcribe(server, audio=b"not audio")
