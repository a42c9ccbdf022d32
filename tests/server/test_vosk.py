"""Vosk's WebSocket protocol."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from tone_speech import OFFLINE_MODEL, STREAMING_MODEL, say, wav
from websockets.exceptions import ConnectionClosed


def ask(client, message):
    client.send(message)
    return json.loads(client.recv(60))


def send(client, data, block=3200):
    return [ask(client, data[at : at + block]) for at in range(0, len(data), block)]


def configure(client, **config):
    client.send(json.dumps({"config": config}))


def converse(server, data, block=3200, **config):
    with server.connect() as client:
        configure(client, **config)
        replies = [*send(client, data, block), ask(client, '{"eof" : 1}')]
        assert closing(client).code == 1000
    return replies


def closing(client):
    with pytest.raises(ConnectionClosed) as closed:
        client.recv(60)
    return closed.value.rcvd


def texts(replies):
    return [reply["text"] for reply in replies if "text" in reply]


@pytest.mark.parametrize("model", [STREAMING_MODEL, OFFLINE_MODEL])
def test_each_message_gets_a_partial_or_final_result(serve, model):
    audio = say(". NO BE ONE A NO BE . . ONE NO", 22050).tobytes()
    replies = converse(serve(model=model), audio, sample_rate=22050.0)
    assert texts(replies) == ["NO BE ONE A NO BE", "ONE NO"]
    assert replies[0] == {"partial": ""}
    assert any(reply.get("partial", "").startswith("NO") for reply in replies)
    word = replies[-1]["result"][0]
    assert word.keys() == {"word", "start", "end", "conf"}
    assert word["start"] == pytest.approx(4.7, abs=0.25)


def test_many_clients_with_messages_of_any_size_get_the_words_of_one(serve):
    server = serve()
    audio = say("NO BE . ONE A BE").tobytes()

    def words(block):
        return [
            word for reply in converse(server, audio, block) for word in reply.get("result", [])
        ]

    alone = words(len(audio))
    assert [word["word"] for word in alone] == ["NO", "BE", "ONE", "A", "BE"]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(words, range(777, 20777, 1000))) == 20 * [alone]
    server.wait_for("hearken_streams", 0)
    metrics = server.metrics()
    assert metrics["hearken_streams_opened_total"] == 21
    assert metrics["hearken_audio_seconds_total stream"] == pytest.approx(21 * len(audio) / 32000)
    assert metrics["hearken_reply_delay_seconds_bucket +Inf"] > 21


def test_the_rate_is_the_wav_headers_or_else_the_servers(serve):
    server = serve("--rate", "32000")
    assert texts(converse(server, wav("BE ONE", 44100))) == ["BE ONE"]
    assert texts(converse(server, say("BE ONE", 32000).tobytes())) == ["BE ONE"]
    assert converse(server, b"") == [{"text": ""}]


def test_words_and_alternatives(serve):
    server = serve("--beam", "40", "--lattice-beam", "40")
    audio = say("NO BE").tobytes()
    assert converse(server, audio, words=False)[-1] == {"text": "NO BE"}
    best, *others = converse(server, audio, max_alternatives=3)[-1]["alternatives"]
    assert best["text"] == "NO BE"
    assert [word.keys() for word in best["result"]] == 2 * [{"word", "start", "end"}]
    assert best["confidence"] > others[0]["confidence"] >= others[1]["confidence"]


def test_lists_change_between_utterances_and_belong_to_one_client(serve):
    server = serve()
    with server.connect() as client, server.connect() as other:

        def hear(text, who=client):
            return texts(send(who, say(text + " .").tobytes()))

        configure(client, phrase_list=["bone no", "xylophone", "[unk]"], hotwords=["José"])
        assert ask(client, b"")["skipped"] == ["XYLOPHONE", "José"]
        assert hear("NO BONE NO") == ["NO BONE NO"]
        assert hear("NO ABEA BONE") == ["NO [unk] BONE"]
        assert hear("BE A BE A BE", other) == ["BE A BE A BE"]
        configure(client, phrase_list=["bone"], hotwords=["be"])
        assert hear("BE BONE") == ["BE BONE"]
        configure(client, phrases=["no bone", "one"])
        assert hear("NO BONE") == ["NO BONE"]
        assert hear("BONE NO BONE NO BE") == [""]
        assert hear("NO BONE" + 8 * " " + "ONE .") == ["NO BONE", "ONE"]
        configure(client, phrases=[""], hotwords=["bean:8"])
        assert hear("A BEAN") == ["A BEAN"]


def test_a_clients_hotwords_add_to_the_servers(serve, tmp_path):
    (tmp_path / "names.txt").write_text("bone:8")
    with serve("--hotwords", str(tmp_path / "names.txt")).connect() as client:
        configure(client, hotwords=["bean:8"])
        for text in ("A BONE", "A BEAN"):
            assert texts(send(client, say(text + " .").tobytes())) == [text]


def test_a_failure_still_gives_the_words_so_far(serve):
    with serve().connect() as client:
        configure(client, endpoint_silence=2)
        assert texts(send(client, say("NO . BE").tobytes())) == []
        reply = ask(client, '{"config": {"phrase_list": ["[unk]"]}}')
        assert reply["text"] == "NO BE" and "no word" in reply["error"]


def test_reset_gives_the_final_words_and_the_stream_goes_on(serve):
    with serve().connect() as client:
        for text in ("NO BE", "ONE A"):
            send(client, say(text).tobytes())
            assert ask(client, '{"reset" : 1}')["text"] == text


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("hello", "JSON"),
        pytest.param("[" * 100000, "levels", id="deep"),
        ('{"config": 1}', "object"),
        ('{"config": {"model": "/etc"}}', "model"),
        ('{"config": {"sample_rate": 16}}', "sample rate"),
        ('{"config": {"phrase_list": "/etc/passwd"}}', "list of strings"),
        ('{"config": {"hotwords": ["a", "be", "no"]}}', "--max-hotwords"),
        ('{"config": {"phrases": ["' + 60 * "я" + '"]}}', "no pronunciation"),
        (b"OggS\0" + 100 * b"x", "ffmpeg"),
    ],
)
def test_a_bad_message_gets_its_cause(serve, message, cause):
    with serve("--max-hotwords", "2").connect() as client:
        assert cause in ask(client, message)["error"]
        assert closing(client).code == 1008


def test_a_message_that_is_too_large_is_refused(serve):
    with serve().connect() as client:
        assert ask(client, bytes(2**20)) == {"partial": ""}
        assert ask(client, bytes(2**20 + 2)) == {"text": ""}
        assert "1 MiB" in closing(client).reason
