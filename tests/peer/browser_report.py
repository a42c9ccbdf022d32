"""Check the page of browser-report.bats in headless Chromium, driven through a pipe."""

import json
import subprocess
import sys
from pathlib import Path

# Chromium takes DevTools messages on descriptors 3 and 4. It can resolve no host name.
COMMAND = """exec timeout 120 chromium --headless --no-sandbox --disable-gpu --no-first-run \
  --disable-dev-shm-usage --disable-background-networking --disable-component-update \
  --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --remote-debugging-pipe \
  3<&0 4>&1 >browser.log 2>&1"""

MEASURE = """(async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((e) => e.innerText ?? e.textContent);
  const box = (e) => e.getBoundingClientRect();
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).reduce(
    (sum, c, i) => sum + [0.2126, 0.7152, 0.0722][i] * ((c / 255 + 0.055) / 1.055) ** 2.4, 0.05);
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour == 'rgba(0, 0, 0, 0)' ? behind(e.parentElement) : light(colour);
  };
  const contrast = (e) => {
    const ratio = light(getComputedStyle(e)[e.tagName == 'text' ? 'fill' : 'color']) / behind(e);
    return Math.max(ratio, 1 / ratio);
  };
  const image = new Image();
  image.src = all('image')[0].getAttribute('href');
  await image.decode();
  const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
  canvas.drawImage(image, 0, 0);
  const brightestRow = (part) => {
    const greens = [0, 1, 2].map((y) => canvas.getImageData(part * image.width, y, 1, 1).data[1]);
    return greens.indexOf(Math.max(...greens));
  };
  const player = all('audio')[0];
  if (player.readyState == 0 && !player.error)
    await new Promise((done) => player.onloadedmetadata = player.onerror = done);
  const figure = box(all('.sound > svg')[0]);
  return {
    ran: window.ran ?? 0,
    seconds: Math.round(10 * player.duration) / 10,
    dots: all('.calibration circle').some((e) => box(e).width > 2),
    foreign: all('script, img').length,
    title: document.title,
    rate: texts('.big')[0],
    tags: texts('.tag'),
    key: texts('article h3')[0],
    speaker: texts('#speakers td')[0],
    heard: texts('article:first-of-type ins'),
    units: texts('article:first-of-type .unit'),
    places: all('article:first-of-type .unit').map(
      (e) => Math.floor(3 * ((box(e).left + box(e).right) / 2 - figure.left) / figure.width)),
    aligned: all('del').every((e) => box(e).left == box(e.nextSibling).left &&
                                     box(e).bottom <= box(e.nextSibling).top + 0.5),
    curves: all('.curves polyline').filter((e) => box(e).width > 200 && box(e).height > 20).length,
    pitches: [1 / 6, 3 / 6, 5 / 6].map(brightestRow),
    overflows: document.documentElement.scrollWidth > document.documentElement.clientWidth,
    dark: behind(document.body) < 0.5,
    legible: all('h1, h2, h3, p, td, th, summary, text, del, ins, .tag').every(
      (e) => contrast(e) >= 4.5),
  };
})()"""


class Browser:
    def __init__(self):
        self.process = subprocess.Popen(
            COMMAND, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE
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

    def open(self, page, width, scheme):
        """Returns the addresses that the page asked for."""
        self.call("Page.enable")
        self.call("Network.enable")
        slowness = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        self.call("Network.emulateNetworkConditions", offline=True, **slowness)
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self.receive()
        sent = (e for e in self.events if e.get("method") == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def check(browser, page, hostile, width, scheme):
    requests = browser.open(page, width, scheme)
    assert [url for url in requests if not url.startswith("data:")] == [page.as_uri()], requests
    reply = browser.call(
        "Runtime.evaluate", expression=MEASURE, awaitPromise=True, returnByValue=True
    )
    assert "exceptionDetails" not in reply, reply
    expected = {
        "ran": 0,
        "seconds": 1.2,
        "dots": True,
        "foreign": 0,
        "title": "</title>" + hostile,
        "rate": "44.44%",
        "tags": ["Acoustics", "Language model", "Vocabulary"],
        "key": "d-" + hostile,
        "speaker": hostile.replace("/", "_"),
        "heard": [hostile, "do"],
        "units": ["D", hostile, "D"],
        "places": [0, 1, 2],
        "aligned": True,
        "curves": 4,
        "pitches": [2, 0, 2],
        "overflows": False,
        "dark": scheme == "dark",
        "legible": True,
    }
    found = reply["result"]["value"]
    wrong = {name: found[name] for name in expected if found[name] != expected[name]}
    assert not wrong, (width, scheme, wrong)


def main():
    page, hostile = Path(sys.argv[1]).resolve(), sys.argv[2]
    browser = Browser()
    try:
        check(browser, page, hostile, 1200, "light")
        check(browser, page, hostile, 360, "dark")
        # The escaping must be enough by itself.
        browser.call("Page.setBypassCSP", enabled=True)
        check(browser, page, hostile, 360, "light")
    finally:
        browser.close()


if __name__ == "__main__":
    main()
