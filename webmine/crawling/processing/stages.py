"""Which pipelines run, and in what order."""

import hashlib
import inspect
import logging
from contextlib import suppress
from importlib.metadata import entry_points
from typing import Any, NamedTuple, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import BaseSettings
from scrapy.utils.misc import build_from_crawler, load_object

from webmine import settings as project_settings
from webmine.errors import InputError

logger = logging.getLogger(__name__)
_USUAL_PRIORITY = 250


class Step(NamedTuple):
    priority: float
    name: str
    manager: ItemPipelineManager  # of this pipeline alone, so that it is called as Scrapy would call it


class Stages:
    """The pipelines before cleaning, those from cleaning to storage, and those after storage."""

    CLEANING, STORAGE = 100, 400

    def __init__(self, steps: list[Step], page_priorities: list[float]) -> None:
        first, last = min([self.CLEANING, *page_priorities]), max([self.STORAGE, *page_priorities])
        self.before = [step for step in steps if step.priority < first]
        self.pages = [step for step in steps if first <= step.priority <= last]
        self.after = [step for step in steps if step.priority > last]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        steps, page_priorities = [], []
        for pipeline_class, priority in enabled_pipelines(crawler.settings).items():
            try:
                pipeline = build_from_crawler(pipeline_class, crawler)
            except NotConfigured as reason:
                if reason.args:
                    logger.warning("Disabled %s: %s", pipeline_class.__name__, reason)
                continue
            if getattr(pipeline, "takes_pages_only", False):
                page_priorities.append(priority)
            steps.append(
                Step(priority, pipeline_class.__name__, ItemPipelineManager(pipeline, crawler=crawler))
            )
        return cls(steps, page_priorities)

    def all(self) -> list[Step]:
        return [*self.before, *self.pages, *self.after]


def enabled_pipelines(settings: BaseSettings) -> dict[type, float]:
    """The classes of ITEM_PIPELINES and of installed packages, with their priorities, in order.

    Scrapy replaces a dict setting whole. So that adding one pipeline does not switch storage off,
    a setting that enables none of ours adds to them.
    """
    given = {_load(name): priority for name, priority in settings.getdict("ITEM_PIPELINES").items()}
    ours = {_load(name): priority for name, priority in project_settings.ITEM_PIPELINES.items()}
    packaged = [entry.load() for entry in entry_points(group="webmine.pipelines")]
    chosen: dict[type, Any] = {one: getattr(one, "priority", _USUAL_PRIORITY) for one in packaged}
    if given and all(given.get(one) is None for one in ours):
        chosen |= {one: at for one, at in ours.items() if not _is_replaced(one, given)}
    enabled = [(one, priority) for one, priority in (chosen | given).items() if priority is not None]
    return dict(sorted(enabled, key=lambda entry: entry[1]))


def code_mark(crawler: Crawler) -> str:
    """Stands for the user's own code that can change a page before it is stored. Empty if there is none."""
    early = [one for one, at in enabled_pipelines(crawler.settings).items() if at <= Stages.STORAGE]
    parts = []
    for one in (*early, crawler.spidercls):
        if not one.__module__.startswith("webmine."):
            parts.append(one.__qualname__)
            with suppress(OSError, TypeError):  # it may have no file
                parts.append(inspect.getsource(inspect.getmodule(one) or one))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16] if parts else ""


def _is_replaced(ours: type, given: dict[type, Any]) -> bool:
    return any(issubclass(other, ours) and priority is not None for other, priority in given.items())


def _load(name: Any) -> type:
    try:
        return load_object(name)
    except (ImportError, NameError, ValueError) as error:
        raise InputError(f"ITEM_PIPELINES names {name!r}, which cannot be loaded: {error}") from None
