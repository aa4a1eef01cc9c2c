"""Loading one page, and deciding when it is finished. All of this runs in the browser's thread."""

import time
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any, NamedTuple

from selenium.common import (
    InvalidSelectorException,
    JavascriptException,
    NoSuchElementException,
    WebDriverException,
)
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver

from webmine.crawling.browser.relay import Relay
from webmine.crawling.browser.request import RenderRequest
from webmine.outcomes import NotRead, Outcome
from webmine.pages.reading import MAX_BYTES

_PAGE_SCRIPT = files(__package__).joinpath("page.js").read_text("utf-8")
_GLANCE_SECONDS = 0.1
_TRIES = 5  # a command fails when it meets a navigation
_LITTLE_TEXT = 200
# Seconds without a change after which a page is finished.
_STILL = 0.3
_STILL_WITH_LITTLE_TEXT = 1.0
_STILL_WITH_TIMERS = 2.0
_LONGEST_AFTER_A_REQUEST = 5.0


class Snapshot(NamedTuple):
    html: str
    screenshot: bytes | None
    was_awaited_in_vain: bool


class _Glance(NamedTuple):
    loaded: bool = False
    characters: int = 0
    elements: int = 0
    has_timers: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.characters, self.elements

    @property
    def patience(self) -> float:
        if self.characters < _LITTLE_TEXT:
            return _LONGEST_AFTER_A_REQUEST if self.has_timers else _STILL_WITH_LITTLE_TEXT
        return _STILL_WITH_TIMERS if self.has_timers else _STILL


class Tab:
    def __init__(self, request: RenderRequest, relay: Relay, timeout: float) -> None:
        self._request = request
        self._relay = relay
        self._timeout = timeout
        self.is_open = False
        self.deadline = max(timeout, request.wait_time or 0)  # on the relay's clock

    def render(self, driver: WebDriver) -> Snapshot | None:
        """The page once it is finished, or as it is when time is up. None if the relay ended it."""
        self._driver, request = driver, self._request
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _PAGE_SCRIPT})
        driver.execute_cdp_cmd("Network.enable", {"maxTotalBufferSize": 0})
        driver.execute_cdp_cmd("Network.setBypassServiceWorker", {"bypass": True})
        self.is_open = True
        driver.get(request.url)
        has_come = self._wait_for_condition()
        self._scroll(self._settle())
        if request.script and not self._relay.is_over:
            self._run(request.script)
            self._settle()
        if self._relay.is_over:
            return None
        html = self._ask("html", MAX_BYTES)
        if html is False:
            raise NotRead(Outcome.TOO_LARGE, f"over {MAX_BYTES // 2**20} MiB once rendered")
        if html is None:
            raise NotRead(Outcome.UNREADABLE, "the browser would not show it")
        return Snapshot(html, driver.get_screenshot_as_png() if request.screenshot else None, not has_come)

    def _goes_on(self, until: float) -> bool:
        time.sleep(_GLANCE_SECONDS)
        return not self._relay.is_over and self._relay.seconds < until

    def _wait_for_condition(self) -> bool:
        request, driver = self._request, self._driver
        if not (request.wait_for or request.wait_until):
            return True
        while self._goes_on(request.wait_time or self.deadline):
            if (
                not request.wait_for or _insist(driver.find_elements, By.CSS_SELECTOR, request.wait_for)
            ) and (not request.wait_until or _insist(request.wait_until, driver)):
                return True
        return False

    def _settle(self) -> _Glance:
        relay, state, answered = self._relay, _Glance(), -1
        changed_at = asked_at = time.monotonic()
        while self._goes_on(self.deadline):
            before, state, now = state, _Glance(**self._ask("state") or {}), time.monotonic()
            if relay.awaited or relay.answered != answered or not state.loaded:
                changed_at, asked_at, answered = now, now, relay.answered
            elif state.size != before.size:
                changed_at = now
            if now - changed_at >= state.patience or now - asked_at >= _LONGEST_AFTER_A_REQUEST:
                break
        return state

    def _scroll(self, state: _Glance) -> None:
        for _ in range(self._request.scrolls):
            if self._relay.is_over:
                return
            self.deadline = self._relay.seconds + self._timeout
            self._ask("scroll")
            before, state = state, self._settle()
            if state.size == before.size:
                return

    def _run(self, script: str) -> None:
        try:
            self._driver.execute_script(script)
        except JavascriptException as error:
            raise NotRead(Outcome.UNREADABLE, f"the request's script failed: {error.msg}"[:200]) from None

    def _ask(self, question: str, *arguments: Any) -> Any:
        return _insist(
            self._driver.execute_script, f"return window.__webmine?.{question}(...arguments)", *arguments
        )


def _insist(command: Callable[..., Any], *arguments: Any) -> Any:
    for _ in range(_TRIES - 1):
        try:
            return command(*arguments)
        except NoSuchElementException:  # how Selenium's conditions say "not yet"
            return None
        except InvalidSelectorException:
            raise NotRead(Outcome.UNREADABLE, "the browser does not know the selector to wait for") from None
        except WebDriverException:
            time.sleep(_GLANCE_SECONDS)
    with suppress(NoSuchElementException):
        return command(*arguments)
    return None
