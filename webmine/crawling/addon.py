"""The Scrapy add-on that fits a user's settings, spider and pipelines together with webmine's."""

from importlib.metadata import entry_points
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from webmine import settings as project_settings
from webmine.crawling.plain.run import PlainItems
from webmine.crawling.politeness import user_agent
from webmine.crawling.run import address_keys, named_hosts, run_of
from webmine.crawling.steps import CLEANING, STORAGE, PagePipeline, UsersEarlyStep, UsersStep, WithoutStorage
from webmine.errors import InputError
from webmine.urls import endpoint_of

_COMPONENT_SETTINGS = ("ADDONS", "DOWNLOAD_HANDLERS", "DOWNLOADER_MIDDLEWARES", "EXTENSIONS")
_EXTENSIONS_BY_SWITCH = {
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
}
_COOKIES = "scrapy.downloadermiddlewares.cookies.CookiesMiddleware"
_USUAL_PRIORITY = 250


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._is_plain = run_of(crawler) is None  # one of our own spiders has opened its run by now
        if self._is_plain:
            named_hosts(crawler).update(getattr(crawler.spider, "allowed_domains", None) or ())
            crawler.signals.connect(self._name_start_host, signals.request_scheduled)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        settings.set("USER_AGENT", user_agent(settings["WEBMINE_CONTACT"]), "default")
        keep_our_components(settings)
        _spare_imports(settings)
        steps = _as_steps(enabled_pipelines(settings), self._is_plain)
        settings.set("ITEM_PIPELINES", steps, settings.getpriority("ITEM_PIPELINES") or "project")

    def _name_start_host(self, request: Request) -> None:
        if not request.meta.get("depth") and not request.meta.get("redirect_urls"):
            named_hosts(self._crawler).add(endpoint_of(request.url))
            address_keys(self._crawler).learn([request.url])


def keep_our_components(settings: BaseSettings) -> None:
    """Add those of ours that a setting does not name. None still switches one off.

    Scrapy replaces a dict setting whole, so one middleware of a user's would end our rules of politeness.
    """
    for name in _COMPONENT_SETTINGS:
        ours, given = getattr(project_settings, name), settings.getdict(name)
        if ours.keys() - given.keys():
            settings.set(name, ours | given, settings.getpriority(name) or "project")


def _spare_imports(settings: BaseSettings) -> None:
    """Scrapy imports a component even to leave it out, and these three cost 0.4 seconds of every crawl."""
    for switch, extension in _EXTENSIONS_BY_SWITCH.items():
        if not settings.getbool(switch):
            settings["EXTENSIONS_BASE"].pop(extension, None)
    if settings.getdict("DOWNLOADER_MIDDLEWARES").get(_COOKIES, 0) is None:
        settings["DOWNLOADER_MIDDLEWARES_BASE"].pop(_COOKIES, None)
        settings["DOWNLOADER_MIDDLEWARES"].pop(_COOKIES)


def enabled_pipelines(settings: BaseSettings) -> dict[type, float]:
    """The classes of ITEM_PIPELINES and of installed packages, with their priorities, in order.

    So that adding one pipeline does not switch storage off, a setting that enables none of ours adds to them.
    """
    given = {_load(name): priority for name, priority in settings.getdict("ITEM_PIPELINES").items()}
    ours = {_load(name): priority for name, priority in project_settings.ITEM_PIPELINES.items()}
    packaged = [entry.load() for entry in entry_points(group="webmine.pipelines")]
    chosen: dict[type, Any] = {one: getattr(one, "priority", _USUAL_PRIORITY) for one in packaged}
    if given and all(given.get(one) is None for one in ours):
        replaced = {base for one, at in given.items() if at is not None for base in one.__mro__}
        chosen |= {one: at for one, at in ours.items() if one not in replaced}
    enabled = [(one, priority) for one, priority in (chosen | given).items() if priority is not None]
    return dict(sorted(enabled, key=lambda entry: entry[1]))


def _as_steps(enabled: dict[type, float], is_plain: bool) -> dict[type, float]:
    """Those after storage stay as they are. Of two with one priority, Scrapy runs the earlier first."""
    bounds = [CLEANING, STORAGE, *(at for one, at in enabled.items() if issubclass(one, PagePipeline))]
    first, last = min(bounds), max(bounds)
    steps: dict[type, float] = {PlainItems: first} if is_plain else {}
    for one, at in enabled.items():
        if at <= last and not one.__module__.startswith("webmine."):
            named = {"__module__": one.__module__, "__qualname__": one.__qualname__, "pipeline": one}
            place = {"follows_cleaning": getattr(one, "follows_cleaning", at > CLEANING)}
            one = type(one.__name__, (UsersEarlyStep if at < first else UsersStep,), named | place)
        steps[one] = at
    if load_object("webmine.pipelines.storage.StoragePipeline") not in steps:
        steps[WithoutStorage] = last
    return steps


def _load(name: Any) -> type:
    try:
        return load_object(name)
    except (ImportError, NameError, ValueError) as error:
        raise InputError(f"ITEM_PIPELINES names {name!r}, which cannot be loaded: {error}") from None
