"""`webmine serve` in a process of its own, and a real Chromium that can reach only this machine."""

import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from selenium_axe_python import Axe
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.commands import PROJECT

_PATIENCE = 60
# Its frame is meant to block what it loads. Only the headless shell logs that with the page around it.
_BLOCKED_IN_A_STORED_PAGE = re.compile(
    r"http://[\d.:]+/page/(original|filtered/frame)\?.* has been blocked", re.S
)
# A word of ordinary length that runs over two lines.
_BROKEN_WORDS = r"""const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
    for (let text; (text = texts.nextNode()); ) {
      if (!text.parentElement.checkVisibility()) continue;
      for (const word of text.data.matchAll(/(?<!\S)[a-z]{3,15}(?=[,.]?(\s|$))/gi)) {
        const range = new Range();
        range.setStart(text, word.index), range.setEnd(text, word.index + word[0].length);
        if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) found.push(word[0]);
      }
    }
    return found.map((word) => `“${word}” is broken`)"""


@contextmanager
def workbench(webmine):
    """Yields the app's address."""
    command = [sys.executable, "-m", "webmine", "serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=PROJECT, env=webmine.environment, stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            yield re.search(r"http://\S+", app.stdout.readline())[0]
        finally:
            app.terminate()


class _QuietHandler(WSGIRequestHandler):
    def log(self, *arguments):
        pass


@contextmanager
def serving(app):
    """Yields the address of an app that is served by this process, which saves its start."""
    with make_server("127.0.0.1", 0, app, threaded=True, request_handler=_QuietHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.port}"
        finally:
            server.shutdown()


@contextmanager
def browsing(programs, downloads=None):
    options = webdriver.ChromeOptions()
    options.binary_location = programs.browser
    for flag in (
        "--headless",
        "--force-prefers-reduced-motion",
        "--window-size=1300,900",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-dev-shm-usage",
        "--disable-gpu",
        "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(programs.driver)) as driver:
        if downloads:
            saving = {"behavior": "allow", "downloadPath": str(downloads)}
            driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
        yield User(driver)


class User:
    """Finds things by what a person would read."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.get(url)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector="main"):
        return " ".join(element.text for element in self.all(selector))

    def wait(self, condition, pause=0.05):
        waiting = WebDriverWait(self.driver, _PATIENCE, pause, ignored_exceptions=[WebDriverException])
        return waiting.until(lambda _: condition())

    def follow(self, target):
        """Click a link or a button, and wait for the next page."""
        element = self._visible("self::a or self::button", target) if isinstance(target, str) else target
        with self.next_page():
            element.click()

    @contextmanager
    def next_page(self):
        self.driver.execute_script("window.isOld = true")
        yield
        self.wait(
            lambda: self.driver.execute_script("return !window.isOld && document.readyState == 'complete'")
        )

    def unfold(self, label):
        self._visible("self::summary", label).click()

    def type(self, name, text):
        box = self._field(name)
        box.clear()
        box.send_keys(text)

    def choose(self, name, text):
        Select(self._field(name)).select_by_visible_text(text)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def wait_for_charts(self):
        self.wait(lambda: self.all(".chart.drawn"))

    def click_mark(self):
        """Point at a mark of the first chart until its label shows, and click it."""
        mark = self.driver.find_element(By.CSS_SELECTOR, ".chart .point")
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", mark)
        pointer = ActionChains(self.driver, duration=0)
        self.wait(lambda: pointer.move_to_element(mark).perform() or self.all(".chart.pointing"))
        with self.next_page():
            pointer.click().perform()

    @contextmanager
    def on_a_phone_in_the_dark(self):
        phone = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": True}
        dark = [{"name": "prefers-color-scheme", "value": "dark"}]
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": dark})
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
            self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})

    def barriers(self, *rules):
        """The serious faults of accessibility that axe-core finds, by these rules or by all."""
        axe = Axe(self.driver)
        if not self.driver.execute_script("return !!window.axe"):
            axe.inject()
        only = {"runOnly": list(rules)} if rules else {}
        found = self.driver.execute_async_script(
            "axe.run(arguments[0]).then((found) => arguments[1](found.violations))",
            {"iframes": False, "preload": False, "resultTypes": ["violations"], **only},
        )
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        return [f"{fault['id']}: {node['html'][:150]}" for fault in serious for node in fault["nodes"]]

    def broken_words(self):
        return self.driver.execute_script(_BROKEN_WORDS)

    def complaints(self):
        """Script errors, refused loads and breaches of the content security policy."""
        said = [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
        return [message for message in said if not _BLOCKED_IN_A_STORED_PAGE.match(message)]

    def _field(self, name):
        return next(field for field in self.all(f"[name={name}]") if field.is_displayed())

    def _visible(self, kinds, label):
        found = self.driver.find_elements(By.XPATH, f'//*[{kinds}][normalize-space()="{label}"]')
        return [element for element in found if element.is_displayed()][-1]
