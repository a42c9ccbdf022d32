"""Who is let in, clients that misbehave, and stopping."""

import http.client
import json
import signal
import socket
import struct
import time

import pytest
from test_vosk import ask, closing, converse, send, texts
from tone_speech import say, wav
from websockets.exceptions import InvalidStatus


def refusal(server, *path, **options):
    with pytest.raises(InvalidStatus) as refused:
        server.connect(*path, **options).close()
    return refused.value.response


def begin_upload(server, audio):
    """Sends the header, waits to be told to go on, and returns the socket and the body."""
    body = b"--b\r\nContent-Disposition: form-data; name=file\r\n\r\n" + audio + b"\r\n--b--\r\n"
    client = socket.create_connection(("127.0.0.1", server.port), 60)
    client.sendall(
        b"POST /v1/audio/transcriptions HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
        b"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: %d\r\n\r\n" % len(body)
    )
    assert b"100 Continue" in client.recv(1000)
    return client, body


def vanish(client):
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.shutdown(socket.SHUT_RDWR)
    client.close()


def test_other_sites_and_names_are_refused(serve):
    server = serve("--allow-origin", "https://app.example", "--allow-host", "asr.example")
    for host in ("localhost", "127.0.0.1:1", "[::1]:1", "ASR.example:443"):
        assert server.request("GET", "/health", Host=host).status == 200
    for host in ("other.example", "127.0.0.1.other.example", "192.0.2.1", ""):
        assert server.request("GET", "/", Host=host).status == 403
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert b"--allow-origin" in refusal(server, origin=origin).body
        assert server.request("POST", "/v1/audio/transcriptions", b"x", Origin=origin).status == 403
    for origin in (server.url, "https://app.example"):
        server.connect(origin=origin).close()
    preflight = server.request(
        "OPTIONS",
        "/v1/audio/transcriptions",
        Origin="https://app.example",
        Access_Control_Request_Headers="authorization",
    )
    assert preflight.getheader("Access-Control-Allow-Origin") == "https://app.example"
    assert preflight.getheader("Access-Control-Allow-Headers") == "authorization"
    assert server.request("GET", "/../../etc/passwd").status == 404
    assert refusal(server, "/health").status_code == 404


def test_a_token_guards_all_but_the_page_and_health(serve):
    server = serve(token="a+b/c")
    assert [server.request("GET", path).status for path in ("/", "/health", "/metrics")] == [
        200,
        200,
        401,
    ]
    for path in ("/", "/?token=", "/?token=a", "/?token=a+b/ca+b/c"):
        assert refusal(server, path).status_code == 401
    server.connect("/?x=1&token=a%2Bb%2Fc").close()
    server.connect(additional_headers={"Authorization": "Bearer a+b/c"}).close()


def test_the_limit_on_streams_and_a_vanished_clients_place(serve):
    server = serve("--max-streams", "1")
    with server.connect() as client:
        response = refusal(server)
        assert response.status_code == 503 and b"--max-streams" in response.body
        client.send(say(100 * "NO BE ").tobytes()[: 2**20])
        vanish(client.socket)
    server.wait_for("hearken_streams", 0)
    assert texts(converse(server, say("ONE").tobytes())) == ["ONE"]


def test_idle_clients_are_dropped_and_get_their_last_words(serve):
    server = serve("--idle-timeout", "2")
    silent = socket.create_connection(("127.0.0.1", server.port), 60)
    stalled, body = begin_upload(server, wav("NO"))
    stalled.sendall(body[:100])
    with server.connect() as client:
        send(client, say("NO BE").tobytes())
        assert json.loads(client.recv(60))["text"] == "NO BE"
        assert "--idle-timeout" in closing(client).reason
    assert silent.recv(1) == b""
    assert b"408" in stalled.recv(1000)


def test_clients_that_stall_or_talk_nonsense_keep_no_one_out(serve):
    server = serve("--max-uploads", "1")
    stalled = [begin_upload(server, wav("NO"))[0] for _ in range(5)]
    with socket.create_connection(("127.0.0.1", server.port), 60) as client:
        client.sendall(b"\x16\x03\x01\x02\x00\r\n\r\n")
        assert b"400" in client.recv(1000)
    with server.connect(max_queue=1, close_timeout=0) as deaf:
        for _ in range(200):
            deaf.send(bytes(100))
        assert texts(converse(server, say("ONE").tobytes())) == ["ONE"]
        client, body = begin_upload(server, wav("BE"))
        client.sendall(body)
        assert b'{"text":"BE"}' in client.recv(1000)
    for client in stalled:
        vanish(client)


def test_the_work_for_a_vanished_upload_is_dropped(serve):
    server = serve()
    client, body = begin_upload(server, wav(3000 * "NO BE "))
    client.sendall(body)
    client.close()
    server.wait_for("hearken_http_responses_total 499", 1)
    assert server.metrics()["hearken_uploads"] == 0


def test_an_upload_is_answered_after_its_client_stops_sending(serve):
    client, body = begin_upload(serve(), wav(100 * "NO BE "))
    with client:
        client.sendall(body)
        client.shutdown(socket.SHUT_WR)
        response = http.client.HTTPResponse(client)
        response.begin()
        assert (response.version, response.status) == (11, 200)
        assert json.load(response)["text"].split() == 100 * ["NO", "BE"]
        assert client.recv(1) == b""


def test_sigterm_finishes_the_work_in_hand(serve):
    server = serve("--drain-timeout", "60")
    upload, body = begin_upload(server, wav("BE A"))
    idle = socket.create_connection(("127.0.0.1", server.port), 60)
    with server.connect() as talking, server.connect() as quiet:
        send(quiet, say("ONE").tobytes())
        server.process.send_signal(signal.SIGTERM)
        send(talking, say("NO BE").tobytes())
        assert ask(talking, '{"eof":1}')["text"] == "NO BE"
        assert json.loads(quiet.recv(60))["text"] == "ONE"
        assert closing(quiet).code == 1001
    assert idle.recv(1) == b""
    with pytest.raises(ConnectionRefusedError):
        server.connect()
    upload.sendall(body)
    assert b'{"text":"BE A"}' in upload.recv(1000)
    upload.close()
    assert server.process.wait(60) == 0


def test_clients_that_go_on_do_not_keep_the_server_from_stopping(serve):
    server = serve("--drain-timeout", "0.3", "--endpoint-silence", "5")
    upload, body = begin_upload(server, wav("BE A"))
    with server.connect() as client:
        send(client, say("NO BE").tobytes())
        server.process.send_signal(signal.SIGTERM)
        while "partial" in (reply := ask(client, b"")):
            upload.sendall(body[:1])
            time.sleep(0.02)
        assert reply["text"] == "NO BE"
        assert closing(client).code == 1001
    assert b"503" in upload.recv(1000)
    upload.close()
    assert server.process.wait(60) == 0
