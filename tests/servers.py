"""Real HTTP servers on loopback that remember what they were asked."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HTML = "text/html; charset=utf-8"


@dataclass
class Reply:
    body: object = b""  # bytes, text, or an iterator of bytes to stream
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str = HTML


RESET = Reply(status=0)  # hang up without an answer


@dataclass
class Asked:
    target: str
    headers: object
    body: bytes
    at: float

    @property
    def path(self):
        return urlsplit(f"//host{self.target}" if self.target.startswith("/") else self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


@dataclass
class _Hold:
    after: int
    reached: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    def wait_until_reached(self):
        assert self.reached.wait(120), "the requests never came"


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def page(title, text, links=(), head=""):
    anchors = "".join(f'<li><a href="{escape(link)}">more</a></li>' for link in links)
    paragraphs = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n"))
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title>{head}</head>"
        f"<body><main><article>{paragraphs}</article></main><nav><ul>{anchors}</ul></nav></body></html>"
    )


class Server(ThreadingHTTPServer):
    """`routes` is a dict by path, or a function of the request. A route gives a Reply, a body,
    None for a 404, or a function of the request that gives one of those."""

    request_queue_size = 128

    def __init__(self, routes, host="127.0.0.1", port=0):
        super().__init__((host, port), _Handler)
        self.routes = routes
        self.log = []
        self._hold = None
        self.url = f"http://{host}:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose, so a broken pipe is no news."""

    def fetched(self):
        return [asked.target for asked in self.log if asked.path != "/robots.txt"]

    @contextmanager
    def holding_after(self, requests):
        """Answer so many more requests, and hold the rest until the block ends.

        The block gets a function that waits for the first held request. A crawl is then surely under way.
        """
        self._hold = hold = _Hold(len(self.log) + requests)
        try:
            yield hold.wait_until_reached
        finally:
            hold.ended.set()

    def answer(self, asked):
        self.log.append(asked)
        if self._hold and len(self.log) > self._hold.after:
            self._hold.reached.set()
            self._hold.ended.wait()
        found = self.routes if callable(self.routes) else self.routes.get(asked.path)
        if callable(found):
            found = found(asked)
        if found is None:
            return Reply("Not found", 404)
        return found if isinstance(found, Reply) else Reply(found)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        arrived = time.monotonic()
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        # self.path has lost one slash of a leading two.
        reply = self.server.answer(Asked(self.requestline.split()[1], self.headers, sent, arrived))
        if reply is RESET:
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        framing = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
