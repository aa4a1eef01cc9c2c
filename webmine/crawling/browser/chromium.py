"""One Chromium without a network, and the thread that drives it."""

import itertools
import json
import logging
import os
import re
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import IO, Any
from urllib.request import ProxyHandler, build_opener

import websocket
from selenium.common import WebDriverException
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.remote_connection import ChromeRemoteConnection
from selenium.webdriver.common.proxy import Proxy, ProxyType
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.webdriver import WebDriver
from urllib3.exceptions import HTTPError

from webmine.crawling.browser.programs import NoBrowser, Programs

Message = dict[str, Any]
BROWSER_FAILURES = (WebDriverException, HTTPError, OSError)
_UNWANTED_FEATURES = (
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),  # they change the address that is asked for
    *("MediaRouter", "OptimizationHints"),  # they call other hosts
    # Each page has a window of its own, and these would more than double its cost.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI", "InitialWebUI"),
    "SpareRendererForSitePerProcess",
)
_SWITCHES = (
    "--headless",
    "--window-size=1280,1024",
    "--disable-gpu",
    "--disable-dev-shm-usage",  # containers keep /dev/shm small
    "--mute-audio",
    # What interception cannot see (WebSockets, WebRTC, the browser's own calls) has nowhere to go.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
)
_A_DAY = 24 * 3600  # the pool keeps the time, since it knows how much of it went on the hosts' delays

for _name in ("selenium", "urllib3", "websocket"):
    logging.getLogger(_name).setLevel(logging.ERROR)  # their debugging holds whole pages


class DevTools:
    """A connection to the browser as a whole. Selenium's own reaches one tab, and so misses workers.

    `on_event` is called in a thread of the connection's own.
    """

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


class Chromium:
    """`connect` and `fresh_tab` block, so they belong in `thread`. `close` makes them fail at once."""

    driver: WebDriver
    devtools: DevTools

    def __init__(self, programs: Programs, switches: list[str]) -> None:
        self._options = _options(programs.browser, switches)
        self._on_request: Callable[[Message], None] | None = None
        self.thread = ThreadPoolExecutor(1, "browser")
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", "-m", "webmine.crawling.browser.keeper", programs.driver, "--port=0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},  # under Scrapyd we are in an egg
            start_new_session=True,  # out of reach of Ctrl-C, and of a signal to the crawl's process group
        )

    def connect(self) -> None:
        assert self._keeper.stdout is not None
        address = f"http://127.0.0.1:{_announced_port(self._keeper.stdout)}"
        config = ClientConfig(
            address,
            proxy=Proxy({"proxyType": ProxyType.DIRECT}),
            timeout=_A_DAY,
            init_args_for_pool_manager={"init_args_for_pool_manager": {"retries": False}},
        )
        try:
            self.driver = WebDriver(
                ChromeRemoteConnection(address, client_config=config), options=self._options
            )
            self.devtools = DevTools(self.driver.caps["goog:chromeOptions"]["debuggerAddress"], self._heard)
            self.devtools.call("Fetch.enable", patterns=[{"urlPattern": "http*"}])
        except BROWSER_FAILURES as error:
            said = " ".join(str(getattr(error, "msg", error)).split())[:300].rstrip(".")
            raise NoBrowser(f"{self._options.binary_location} did not start ({said})") from None

    @contextmanager
    def fresh_tab(self, listener_for: Callable[[str], Callable[[Message], None]]) -> Iterator[None]:
        """Turn the driver to a tab with no cookies, storage or workers. The listener gets its requests."""
        call = self.devtools.call
        context = call("Target.createBrowserContext")
        call("Browser.setDownloadBehavior", behavior="deny", **context)
        tab = call("Target.createTarget", url="about:blank", **context)["targetId"]
        self.driver.switch_to.window(tab)
        self._on_request = listener_for(tab)
        try:
            yield
        finally:
            self._on_request = None
        call("Target.disposeBrowserContext", **context)

    def close(self) -> None:
        assert self._keeper.stdin is not None
        self._keeper.stdin.close()
        self._keeper.wait()
        self.thread.shutdown()

    def _heard(self, method: str, params: Message) -> None:
        if method != "Fetch.requestPaused":
            return
        if listener := self._on_request:
            listener(params)
        else:
            self.devtools.send("Fetch.failRequest", requestId=params["requestId"], errorReason="Aborted")


def _options(browser: str, switches: list[str]) -> Options:
    options = Options()
    options.binary_location = browser
    options.page_load_strategy = "none"
    options.unhandled_prompt_behavior = "dismiss"
    options.timeouts = {"pageLoad": 1000 * _A_DAY, "script": 1000 * _A_DAY}
    options.add_experimental_option("excludeSwitches", ["disable-popup-blocking"])
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses to run as root
    for switch in (*switches, *_SWITCHES, *(["--no-sandbox"] if is_root else [])):
        options.add_argument(switch)
    return options


def _announced_port(output: IO[bytes]) -> int:
    for line in output:
        if started := re.search(rb"started successfully on port (\d+)", line):
            threading.Thread(
                target=deque, args=(output, 0), daemon=True
            ).start()  # a full pipe would stall it
            return int(started[1])
    raise NoBrowser("the driver ended as soon as it was started")
