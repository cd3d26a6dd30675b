"""GitHub's REST API and its attachments, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site:
    """Answers each path from `pages`, with a status, headers and a body. `requests` has each path and its token."""

    def __init__(self):
        self.pages, self.requests = {}, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"site": self}))
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def issue(self, body, *pages_of_comments, api="/api/v3"):
        """Returns its address. Comments come in pages, of which each but the last links to the next."""
        path = f"{api}/repos/org/toy/issues/7"
        issue = {"title": "It breaks", "body": body, "user": {"login": "ann"}, "comments": len(pages_of_comments)}
        self.pages[path] = 200, {}, issue
        paths = [
            f"{path}/comments?per_page=100",
            *(f"{api}/repositories/1/issues/7/comments?page={n}" for n in range(2, 9)),
        ]
        for number, texts in enumerate(pages_of_comments):
            is_last = number == len(pages_of_comments) - 1
            link = (
                {} if is_last else {"Link": f'<{self.url}{paths[number + 1]}>; rel="next", <{self.url}/z>; rel="last"'}
            )
            self.pages[paths[number]] = 200, link, [{"id": number, "body": text, "user": None} for text in texts]
        return f"{self.url}/org/toy/issues/7"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.site.requests.append((self.path, self.headers["Authorization"]))
        status, headers, body = self.site.pages.get(self.path, (404, {}, {"message": "Not Found"}))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())
