"""Plain HTTP: requests, responses, and a threaded server on loopback."""

import json
import sys
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query_string: str
    headers: Message
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(self.query_string, keep_blank_values=True))


@dataclass
class Response:
    status: int = 200
    body: object = None
    """Bytes go out as they are, and anything else as JSON."""
    headers: dict = field(default_factory=dict)

    @property
    def is_json(self):
        return self.body is not None and not isinstance(self.body, bytes)

    def encoded(self):
        return json.dumps(self.body).encode() if self.is_json else self.body or b""


class Refusal(Exception):
    """Ends a request with one of GitHub's error bodies."""

    def __init__(self, status=404, message="Not Found", headers=None, **more):
        super().__init__(message)
        body = {"message": message, "documentation_url": "https://docs.github.com/rest", **more}
        self.response = Response(status, body | {"status": str(status)}, headers or {})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        url = urlsplit(self.path)
        respond = self.server.pages.get((self.command, url.path), self.server.respond)
        response = respond(Request(self.command, url.path, url.query, self.headers, self._body()))
        body = response.encoded()
        self.send_response(response.status)
        kind = {"Content-Type": "application/json; charset=utf-8"} if response.is_json else {}
        for name, value in (kind | response.headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = answer

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def log_message(self, *_):
        """The call log takes the place of an access log."""


class WebServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.pages = {}
        """Handlers by method and path, which come before `respond`."""
        self.origin = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        # Tests kill clients in the middle of a request on purpose.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def close(self):
        self.shutdown()
        self.server_close()
