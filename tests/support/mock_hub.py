"""Serve the folder given as test/model, as Hugging Face's hub would, on two ports of loopback.

Large files are redirected to the second port. The first is written to the file port, and each
request to requests.log. The words in the file faults say what goes wrong.
"""

import hashlib
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, headers, body=b"", length=None):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": length or len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def send_weights(self, data, faults):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * ("no-ranges" not in faults)
        part = data[start:]
        if "corrupt" in faults:
            part = part[:-1] + bytes([part[-1] ^ 1])
        if "endless" in faults:
            part *= 2
        sent = part[:30000] if "breaks" in faults else part
        if "stops" in faults:
            sent = part[: max(30000 - start, 0)]
        self.answer(206 if start else 200, {}, sent, len(part))

    def describe(self, revision, path, faults):
        commit = ("b" if "moved" in faults else "a") * 40
        headers = {"X-Repo-Commit": "../up" if "bad-commit" in faults else commit}
        if revision not in {"main", "v1", commit}:
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        if not path.is_file():
            return self.answer(404, headers | {"X-Error-Code": "EntryNotFound"})
        data = path.read_bytes()
        if path.suffix != ".safetensors":
            etag = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
            return self.answer(200, headers | {"ETag": f'W/"{etag}"'}, data)
        if "lost" in faults:
            return self.answer(404, {})
        place = f"http://127.0.0.1:{store.server_port}/{path.name}"
        headers["Location"] = f"file://{path.resolve()}" if "to-file" in faults else place
        headers["X-Linked-Etag"] = f'"{hashlib.sha256(data).hexdigest()}"'
        return self.answer(302, headers | {"X-Linked-Size": len(data)})

    def serve(self):
        faults = Path("faults").read_text().split()
        token, span = (self.headers.get(name, "-") for name in ("Authorization", "Range"))
        with Path("requests.log").open("a") as log:
            print(
                "hub" if self.server is hub else "store",
                self.command,
                self.path,
                span,
                token,
                file=log,
            )
        parts = self.path.split("/")
        if self.server is store:
            self.send_weights((FOLDER / parts[-1]).read_bytes(), faults)
        elif "down" in faults:
            self.answer(503, {})
        elif "gated" in faults and token != "Bearer secret":
            self.answer(401, {"X-Error-Code": "GatedRepo"})
        elif parts[2] in {"renamed", "circular"}:
            self.answer(307, {"Location": self.path.replace("renamed", "model")})
        elif parts[2] != "model":
            self.answer(401, {"X-Error-Code": "RepoNotFound"})
        else:
            self.describe(parts[4], FOLDER / parts[5], faults)

    do_GET = do_HEAD = serve


hub, store = (ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
threading.Thread(target=store.serve_forever, daemon=True).start()
Path("port").write_text(f"{hub.server_port}\n")
hub.serve_forever()
