"""Check the page of browser-report.bats in headless Chromium, driven through a pipe."""

import sys
from pathlib import Path

from browser import Browser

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


def check(browser, page, hostile, width, scheme):
    requests = browser.open(page.as_uri(), width, scheme)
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
