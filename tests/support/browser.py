"""Headless Chromium, driven through a pipe."""

import json
import subprocess
from pathlib import Path

# Chromium takes DevTools messages on descriptors 3 and 4. It can resolve no host name.
COMMAND = """exec timeout 120 chromium --headless --no-sandbox --disable-gpu --no-first-run \
  --disable-dev-shm-usage --disable-background-networking --disable-component-update \
  --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --user-data-dir=profile \
  --remote-debugging-pipe "$@" 3<&0 4>&1 >browser.log 2>&1"""


class Browser:
    def __init__(self, *flags):
        self.process = subprocess.Popen(
            ["sh", "-c", COMMAND, "-", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread = b""
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, Path("browser.log").read_text()
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, url, width, scheme):
        """Returns the addresses that the page asked for."""
        self.call("Page.enable")
        self.call("Network.enable")
        slowness = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        self.call("Network.emulateNetworkConditions", offline=url.startswith("file:"), **slowness)
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self.receive()
        sent = (e for e in self.events if e.get("method") == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def evaluate(self, expression):
        reply = self.call(
            "Runtime.evaluate",
            expression=expression,
            awaitPromise=True,
            returnByValue=True,
            userGesture=True,
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def close(self):
        self.process.stdin.close()
        self.process.wait()
