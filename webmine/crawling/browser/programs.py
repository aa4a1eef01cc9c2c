"""Finding the browser and its driver. Nothing is ever downloaded."""

import os
import shutil
from typing import NamedTuple

from scrapy.settings import BaseSettings

from webmine.crawling.arguments import Arguments
from webmine.errors import Hint, InputError, WebmineError

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_DRIVERS = ("chromedriver", "chromium.chromedriver")
_HOW_TO_GET_ONE = (
    "Install Chromium and its driver (on Debian: apt-get install chromium chromium-driver), or name them "
    "with -s SELENIUM_BROWSER_EXECUTABLE_PATH=FILE -s SELENIUM_DRIVER_EXECUTABLE_PATH=FILE."
)


class NoBrowser(WebmineError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"There is no browser to use: {cause}.", Hint.for_the_host(_HOW_TO_GET_ONE))


class Programs(NamedTuple):
    browser: str
    driver: str


def check_rendering(given: Arguments, settings: BaseSettings) -> None:
    """Refuse, before anything is fetched, a crawl that cannot render as it is asked to."""
    if given.render_mode == "never" and (given.wait_for or given.scroll):
        raise InputError("wait_for and scroll need the browser. Drop them, or drop render=never.")
    if given.render_mode == "always":
        find_programs(settings)
    for name in ("WEBMINE_BROWSERS", "WEBMINE_RENDER_TIMEOUT"):
        if not str(settings[name]).isdecimal() or not settings.getint(name):
            raise InputError(f"{name} must be a whole number from 1, not {settings[name]!r}.")


def find_programs(settings: BaseSettings) -> Programs:
    name = settings.get("SELENIUM_DRIVER_NAME") or "chrome"
    if name.lower() not in ("chrome", "chromium"):
        raise NoBrowser(f"SELENIUM_DRIVER_NAME is {name!r}, and only chrome is supported")
    return Programs(
        _find(settings, "SELENIUM_BROWSER_EXECUTABLE_PATH", _BROWSERS),
        _find(settings, "SELENIUM_DRIVER_EXECUTABLE_PATH", _DRIVERS),
    )


def _find(settings: BaseSettings, setting: str, usual_names: tuple[str, ...]) -> str:
    named = settings.get(setting)
    for name in [os.path.expanduser(named)] if named else usual_names:
        if path := shutil.which(name):
            return os.path.abspath(path)
    raise NoBrowser(f"{setting}={named} is not a program" if named else f"{usual_names[0]} is not on PATH")
