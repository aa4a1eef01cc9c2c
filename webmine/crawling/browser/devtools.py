"""A DevTools connection to the browser as a whole. Selenium's own reaches one tab, and so misses workers."""

import itertools
import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any
from urllib.request import ProxyHandler, build_opener

import websocket

Message = dict[str, Any]


class DevTools:
    """`on_event` is called in a thread of the connection's own."""

    def __init__(self, address: str, on_event: Callable[[str, Message], None]) -> None:
        with build_opener(ProxyHandler({})).open(f"http://{address}/json/version") as version:
            url = json.load(version)["webSocketDebuggerUrl"]
        host, _, port = address.rpartition(":")
        direct = socket.create_connection((host, int(port)))  # whatever http_proxy says
        direct.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = websocket.create_connection(
            url, socket=direct, suppress_origin=True, skip_utf8_validation=True
        )
        self._on_event = on_event
        self._numbers = itertools.count(1)
        self._outgoing: SimpleQueue[Message | None] = SimpleQueue()
        self._replies: SimpleQueue[Message | None] = SimpleQueue()
        self._awaited = 0
        for work in (self._read, self._write):
            threading.Thread(target=work, daemon=True).start()

    def send(self, method: str, **params: Any) -> None:
        """Never blocks, so the reactor may call it."""
        self._outgoing.put({"id": next(self._numbers), "method": method, "params": params})

    def call(self, method: str, **params: Any) -> Message:
        """Waits for the result. For one thread only."""
        self._awaited = next(self._numbers)
        self._outgoing.put({"id": self._awaited, "method": method, "params": params})
        reply = self._replies.get()
        if reply is None:
            self._replies.put(None)
            raise ConnectionError("the browser has gone")
        if "error" in reply:
            raise ConnectionError(f"{method}: {reply['error']['message']}")
        return reply["result"]

    def _read(self) -> None:
        try:
            with suppress(OSError, websocket.WebSocketException):
                while text := self._socket.recv():
                    message = json.loads(text)
                    if "method" in message:
                        self._on_event(message["method"], message["params"])
                    elif message.get("id") == self._awaited:
                        self._replies.put(message)
        finally:
            self._replies.put(None)
            self._outgoing.put(None)

    def _write(self) -> None:
        with suppress(OSError, websocket.WebSocketException):
            while message := self._outgoing.get():
                self._socket.send(json.dumps(message))
        self._socket.shutdown()
