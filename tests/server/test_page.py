"""The page in Chromium, with a fake microphone."""

import base64
import time
from pathlib import Path

from browser import Browser
from tone_speech import wav


def wait_for(browser, element, text):
    deadline = time.monotonic() + 60
    while text not in browser.evaluate(f"document.getElementById('{element}').textContent"):
        assert time.monotonic() < deadline, browser.evaluate("document.body.innerText")
        time.sleep(0.05)


def drop(browser, name, data):
    browser.evaluate(f"""{{
      const dataTransfer = new DataTransfer();
      const bytes = Uint8Array.from(atob('{base64.b64encode(data).decode()}'), c => c.charCodeAt());
      dataTransfer.items.add(new File([bytes], '{name}'));
      document.getElementById('drop').dispatchEvent(
        new DragEvent('drop', {{dataTransfer, bubbles: true}}));
    }}""")


def test_captions_and_a_dropped_file(serve):
    server = serve(token="s3cret")
    microphone = Path("microphone.wav").resolve()
    microphone.write_bytes(wav(". NO BE ONE ."))
    browser = Browser(
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    )
    try:
        requests = browser.open(server.url + "/", 400, "light")
        assert all(url.startswith((server.url, "data:")) for url in requests)
        click = "document.getElementById('listen').click()"
        browser.evaluate(click)
        wait_for(browser, "live-status", "token is wrong")
        browser.evaluate("document.getElementById('token').value = 's3cret';" + click)
        wait_for(browser, "final", "NO BE ONE\n")
        browser.evaluate(click)
        wait_for(browser, "listen", "Start")

        drop(browser, "<img src=x>.txt", b"no audio")
        wait_for(browser, "file-status", "<img src=x>.txt: the file")
        drop(browser, "speech.wav", wav("ONE A BE"))
        wait_for(browser, "transcript", "ONE A BE")
        assert browser.evaluate("document.images.length") == 0
        assert browser.evaluate("document.documentElement.scrollWidth") <= 400
        picture = browser.call("Page.captureScreenshot")["data"]
        Path("page.png").write_bytes(base64.b64decode(picture))
    finally:
        browser.close()
