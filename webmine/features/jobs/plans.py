"""What a job is to do, and the command that does it. A trial reads only the first few pages."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from webmine.errors import InputError
from webmine.features.housekeeping import NAMING_ARGUMENTS
from webmine.features.jobs.forms import IMPORT
from webmine.features.reading_lists import Syllabus
from webmine.settings import ITEM_PIPELINES

_LONGEST_ARGUMENT = 20_000
_CUT_LENGTHS = (500, _LONGEST_ARGUMENT)  # where the stored formats cut a recorded argument
_TRIAL_PAGES = 5
_TRIAL_STARTS = 2  # from all of its examples, a focused crawl would fetch nothing else
_TRIAL_SETTINGS = {
    "CLOSESPIDER_ITEMCOUNT": _TRIAL_PAGES,
    "CLOSESPIDER_PAGECOUNT": 4 * _TRIAL_PAGES,  # where few answers are pages
    "CONCURRENT_REQUESTS": 1,
    "RETRY_TIMES": 1,
    "WEBMINE_WORKERS": 1,
    "ITEM_PIPELINES": json.dumps({name: at for name, at in ITEM_PIPELINES.items() if "analysis" not in name}),
}


@dataclass(frozen=True)
class Plan:
    spider: str
    arguments: dict[str, str]
    filled: dict[str, Any] = field(
        default_factory=dict, compare=False
    )  # its form's `kind`, and what that held
    syllabus: Syllabus | None = field(default=None, compare=False)
    is_trial: bool = False

    @classmethod
    def checked(cls, spider: str, asked: Mapping[str, str], recorded: Mapping[str, str]) -> Self:
        """Check as the spider will. `asked` comes from a form, and `recorded` from an earlier run."""
        from webmine.features.scheduling import parse_arguments

        for name, value in asked.items():
            if len(value) >= _LONGEST_ARGUMENT:
                raise InputError(f"{name} must be under {_LONGEST_ARGUMENT:,} characters long.")
        for name, value in recorded.items():
            if "***" in value or len(value) in _CUT_LENGTHS:
                cause = f"The earlier run's {name} was not recorded whole: it held a secret or was very long."
                raise InputError(cause, "Start it anew.")
        arguments = {**recorded, **{name: value for name, value in asked.items() if value}}
        if spider != IMPORT:
            parse_arguments(spider, arguments)
        return cls(spider, arguments)

    @property
    def collection(self) -> str:
        return self.arguments["collection"]

    @property
    def work(self) -> str:
        return self.spider if self.spider in ("search", IMPORT) else "crawl"

    @property
    def noun(self) -> str:
        return "trial" if self.is_trial else self.work

    @property
    def title(self) -> str:
        if self.is_trial:
            return "Trying the first pages"
        if self.spider != "search":
            return f"{self.work.capitalize()}ing into “{self.collection}”"
        if keyword := self.arguments.get("keyword"):
            return f"Searching for “{keyword}”"
        return (
            f"Searching for {self.syllabus.summary}" if self.syllabus else f"Searching in “{self.collection}”"
        )

    def command(self, job_id: str) -> list[str]:
        """The words after `python -m`."""
        arguments = self.arguments | (self._trial_arguments() if self.is_trial else {}) | {"_job": job_id}
        if self.spider == IMPORT:
            return ["webmine.features.jobs.import_job", json.dumps(arguments)]
        options: dict[str, Mapping[str, object]] = {
            "-a": arguments,
            "-s": _TRIAL_SETTINGS if self.is_trial else {},
        }
        words = (
            word for flag, given in options.items() for one in given for word in (flag, f"{one}={given[one]}")
        )
        return ["webmine", "crawl", self.spider, *words]

    def renamed(self, old: str, new: str) -> Self:
        """The same work, after a collection has got another name."""
        arguments = self.arguments | {
            name: new for name in NAMING_ARGUMENTS if self.arguments.get(name) == old
        }
        filled = self.filled | ({"collection": new} if self.filled and self.collection == old else {})
        for name, prefix in (("into", ""), ("engine", "local:")):
            if filled.get(name) == prefix + old:
                filled[name] = prefix + new
        return replace(self, arguments=arguments, filled=filled)

    def _trial_arguments(self) -> dict[str, str]:
        """The changes that make the first few fetches telling ones."""
        if self.spider == "focused":
            starts = self.arguments.get("url") or Path(self.arguments["examples"]).read_text(encoding="utf-8")
            return {"url": " ".join(starts.split()[:_TRIAL_STARTS])}
        return {"site": {"sitemaps": "no"}, IMPORT: {"_trial": str(_TRIAL_PAGES)}}.get(self.spider, {})
