"""One job of a timetable: when it is due, and what a node is sent."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader

from webmine import settings as project_settings
from webmine.crawling.arguments import Arguments
from webmine.crawling.attachments import pack
from webmine.errors import InputError
from webmine.features.reading_lists import read_syllabus
from webmine.files.address_lists import read_addresses
from webmine.files.examples import Examples
from webmine.pages.filter.profile_file import read_profile
from webmine.pages.metadata.fields import read_fields
from webmine.store.profiles import is_profile_name

_FILE_ARGUMENTS: dict[str, Callable[[Path], object]] = {
    "keywords": read_syllabus,
    "profile": read_profile,
    "urls": read_addresses,
    "fields": read_fields,
}
_EXAMPLE_ARGUMENTS = ("examples", "counter_examples")
_ON_THE_NODE = ("cookies", "mirror_to")  # a node logs what it is sent, so cookies never travel


@dataclass(frozen=True)
class ScheduledJob:
    name: str
    cron: str
    timezone: ZoneInfo
    spider: str
    arguments: dict[str, str]
    settings: dict[str, str]
    workers: int
    folder: Path  # relative paths start here
    webhook: str | None = field(default=None, repr=False)  # it may hold a key

    @property
    def id_prefix(self) -> str:
        return self.name.replace(" ", "_")

    def batch_at(self, due: datetime) -> str:
        """How the ids of that run's Scrapyd jobs begin."""
        return f"{self.id_prefix}-{due:%Y%m%dT%H%M%S}"

    def times_after(self, moment: datetime) -> Iterator[datetime]:
        return CronSim(self.cron, moment.astimezone(self.timezone))

    def first_time_after(self, timestamp: float) -> datetime | None:
        """In UTC, since local times compare by the wall clock, which repeats an hour in autumn."""
        times = (time.astimezone(UTC) for time in self.times_after(datetime.fromtimestamp(timestamp, UTC)))
        return next((time for time in times if time.timestamp() > timestamp), None)

    def arguments_to_send(self) -> dict[str, str]:
        """Checked as the spider will check them, and with the files that they name, as those are now."""
        parsed = self._parse_arguments()
        arguments, files = dict(self.arguments), {}
        for name, check in _FILE_ARGUMENTS.items():
            if (path := getattr(parsed, name, None)) and not self._is_saved_profile(name):
                check(path)
                files[f"{name}/{path.name}"] = path.read_bytes()
        for name in _EXAMPLE_ARGUMENTS:
            examples: Examples | None = getattr(parsed, name, None)
            if examples and examples.urls:
                arguments[name] = " ".join(examples.urls)
            elif examples:
                files |= _as_text_files(examples, f"{name}/{name}")
        arguments |= {name: str(path.absolute()) for name in _ON_THE_NODE if (path := getattr(parsed, name))}
        return arguments | pack(files)

    def _parse_arguments(self) -> Any:
        located = {
            name: str(self.folder / Path(value).expanduser())
            for name, value in self.arguments.items()
            if name in (*_FILE_ARGUMENTS, *_EXAMPLE_ARGUMENTS, *_ON_THE_NODE)
            if value and "://" not in value and not self._is_saved_profile(name)
        }
        return parse_arguments(self.spider, self.arguments | located)

    def _is_saved_profile(self, name: str) -> bool:
        """Such a profile need not travel: the node finds it in the store."""
        given = Path(self.arguments.get(name, ""))
        return name == "profile" and is_profile_name(given) and not (self.folder / given).exists()


def parse_arguments(name: str, arguments: dict[str, str]) -> Any:
    """Check a spider's arguments as the spider will, without starting it."""
    loader = SpiderLoader(Settings({"SPIDER_MODULES": project_settings.SPIDER_MODULES}))
    if name not in loader.list():
        raise InputError(f"spider must be one of {', '.join(sorted(loader.list()))}, not {name!r}.")
    spider: Any = loader.load(name)
    if not hasattr(spider, "arguments_class"):  # a plain spider checks its own arguments
        ours = {name: arguments[name] for name in arguments.keys() & Arguments.names()}
        return Arguments.parse({"collection": name} | ours)
    return spider.arguments_class.parse({"collection": name} | arguments)


def _as_text_files(examples: Examples, folder: str) -> dict[str, bytes]:
    """Only their text travels, which is a small part of a saved page or a PDF."""
    return {
        Path(folder, category, f"{number:04}.txt").as_posix(): text.encode(errors="replace")
        for category, texts in examples.texts.items()
        for number, text in enumerate(texts)
    }
