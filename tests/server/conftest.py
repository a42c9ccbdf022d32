"""Servers on loopback for the tests of this folder, which tests/cli/serve.bats runs."""

import http.client
import os
import re
import signal
import subprocess
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families
from tone_speech import STREAMING_MODEL
from websockets.sync.client import connect


class Server:
    def __init__(self, *options, model=STREAMING_MODEL, token=None):
        command = ["hearken", "serve", str(model), "--port", "0", "--num-threads", "2", *options]
        self.token = token
        environment = {**os.environ, "HEARKEN_TOKEN": token or ""}
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
        line = self.process.stderr.readline()
        self.url = re.search(r"listening on (\S+)", line)[1]
        self.port = int(self.url.rpartition(":")[2])

    def connect(self, path="/", **options):
        return connect(f"ws://127.0.0.1:{self.port}{path}", proxy=None, open_timeout=60, **options)

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def metrics(self):
        text = self.request("GET", f"/metrics?token={self.token}").text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return {" ".join([s.name, *s.labels.values()]): s.value for s in samples}

    def wait_for(self, metric, value):
        deadline = time.monotonic() + 60
        while self.metrics().get(metric) != value:
            assert time.monotonic() < deadline, self.metrics()
            time.sleep(0.02)

    def stop(self):
        """A sanitizer's report, or any warning, fails the test."""
        self.process.send_signal(signal.SIGTERM)
        try:
            log = self.process.communicate(timeout=60)[1]
        finally:
            self.process.kill()
        assert self.process.returncode == 0, log
        assert all("stopping" in line for line in log.splitlines()), log


@pytest.fixture
def serve():
    servers = []

    def start(*options, **keywords):
        servers.append(Server(*options, **keywords))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
