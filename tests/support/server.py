"""A package index and a flat page of wheels on loopback, which can be made to misbehave."""

import base64
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote


class Index:
    """Serves `folder` at /simple/, and at /page in the shape of a release's list of assets.

    `faults` maps "listing" or "file" to a status, "stall", "short" or "corrupt", and `fault_limit` is how
    many requests suffer it. `uploaded` is by "name-version" and `yanked` by version.
    """

    def __init__(self, folder):
        self.folder = folder
        self.uploaded, self.yanked, self.faults, self.requests = {}, set(), {}, []
        self.fault_limit = float("inf")
        self.login = None
        self.stalling, self.released = threading.Event(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"index": self}))
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()

    def listing(self, package):
        files = []
        for path in sorted(self.folder.glob(package.replace("-", "_") + "-*")):
            version = path.name.removesuffix(".tar.gz").split("-")[1]
            entry = {"filename": path.name, "url": f"/files/{quote(path.name)}", "size": path.stat().st_size}
            entry |= {
                "hashes": {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()},
                "yanked": version in self.yanked,
            }
            day = self.uploaded.get(f"{package}-{version}")
            files.append(entry | ({"upload-time": f"{day}T12:00:00Z"} if day else {}))
        return files and json.dumps({"meta": {"api-version": "1.1"}, "name": package, "versions": [], "files": files})

    def page(self):
        rows = [
            f'<li><a href="/files/{quote(path.name)}" rel="nofollow">\n<span>{path.name[:9]}</span></a></li>'
            for path in sorted(self.folder.glob("*.whl"))
        ]
        return f'<div><ul>{"".join(rows)}<li><a href="/archive/dev-wheels.zip">Source code</a></li></ul></div>'


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        index, name = self.index, unquote(self.path.strip("/").rpartition("/")[2])
        index.requests.append(self.path)
        if index.login and self.headers["Authorization"] != "Basic " + base64.b64encode(index.login.encode()).decode():
            return self.reply(401)
        is_file = self.path.startswith("/files/")
        fault = index.faults.get("file" if is_file else "listing") if index.fault_limit > 0 else None
        index.fault_limit -= bool(fault)
        if isinstance(fault, int):
            return self.reply(fault)
        if fault == "stall":
            index.stalling.set()
            return index.released.wait(60)
        if is_file:
            body, kind = (index.folder / name).exists() and (index.folder / name).read_bytes(), "application/zip"
        elif self.path.startswith("/simple/"):
            body, kind = (index.listing(name) or "").encode(), "application/vnd.pypi.simple.v1+json"
        else:
            body, kind = index.page().encode(), "text/html"
        if fault == "corrupt":  # still a valid wheel: only the hash can tell
            body = body[:10] + b"\x01" + body[11:]
        return self.reply(200, body, kind, cut=fault == "short") if body else self.reply(404)

    def reply(self, status, body=b"", kind="text/plain", cut=False):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)
