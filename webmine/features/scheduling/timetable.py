"""The timetable file: nodes and jobs, in TOML."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from webmine.errors import InputError
from webmine.features.scheduling.job import ScheduledJob
from webmine.features.scheduling.nodes import DEFAULT_ADDRESS, Node
from webmine.pages.typed_files import read_typed_file
from webmine.text.messages.wording import did_you_mean
from webmine.text.names import shape_of
from webmine.urls import canonical_url, without_secrets

MAX_WORKERS = 100
_TOP_KEYS = ("nodes", "timezone", "jobs")
_JOB_KEYS = ("name", "cron", "timezone", "spider", "arguments", "settings", "workers", "webhook")
_OTHER_SPELLINGS = {
    "args": "arguments",
    "webhook_url": "webhook",
    "job": "jobs",
    "node": "nodes",
    "time_zone": "timezone",
}
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_SECRET_SETTING = re.compile(r"WEBMINE_DB|.*(?:KEY|PASSWORD|PASS|SECRET|TOKEN)")


class Timetable(NamedTuple):
    nodes: list[Node]
    jobs: list[ScheduledJob]

    def job_named(self, name: str) -> ScheduledJob:
        for job in self.jobs:
            if job.name.casefold() == name.casefold():
                return job
        raise InputError(f"There is no job {name!r}. The jobs are: {', '.join(j.name for j in self.jobs)}.")


def read_timetable(path: Path) -> Timetable:
    """Raises InputError for anything wrong, in the file or in the files that its jobs name."""
    return read_typed_file(path, "timetable", lambda text: _parse(text, path.absolute().parent))


def _parse(text: str, folder: Path) -> Timetable:
    top = _table(_toml(text), "The file", _TOP_KEYS)
    listed = top.get("nodes", [DEFAULT_ADDRESS])
    addresses = listed if isinstance(listed, list) else re.split(r"[\s,]+", str(listed).strip())
    nodes = {node.address: node for node in map(_node, addresses)}
    if not nodes:
        raise InputError("nodes is empty. List the address of each Scrapyd.")
    jobs: dict[str, ScheduledJob] = {}
    for name, entry in _job_entries(top.get("jobs")):
        with _errors_about(f"job {name!r}"):
            job = _job(name, {"timezone": top.get("timezone")} | entry, folder)
            if jobs.setdefault(job.id_prefix.casefold(), job) is not job:
                raise InputError("Two jobs have this name.")
    return Timetable(list(nodes.values()), list(jobs.values()))


@contextmanager
def _errors_about(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", text).replace("\xa0", " "))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'It is not TOML: {error}. Text goes in straight quotes: cron = "0 6 * * *".'
        ) from None
    except RecursionError:
        raise InputError("It is nested too deeply.") from None


def _table(value: object, what: str, known: Collection[str] | None = None) -> dict[str, Any]:
    """With its keys in lower case."""
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a table of name = value.")
    table = {}
    for typed, entry in value.items():
        key = typed.strip().lower()
        if known is not None:
            key = _OTHER_SPELLINGS.get(key, key)
            if key not in known:
                guess = did_you_mean(key, known)
                raise InputError(f"Unknown key {typed!r}.{guess} The keys here are: {', '.join(known)}.")
        if key in table:
            raise InputError(f"{key} is given twice.")
        table[key] = entry
    return table


def _job_entries(jobs: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """From [jobs.NAME] tables, or [[jobs]] tables that each have a name."""
    if not jobs or not isinstance(jobs, dict | list):
        raise InputError("It has no jobs. Start each with a line such as [jobs.syllabus].")
    for label, entry in jobs.items() if isinstance(jobs, dict) else enumerate(jobs, 1):
        with _errors_about(f"job {label!r}"):
            table = _table(entry, "A job", _JOB_KEYS)
            name = table.get("name", label)
            if not isinstance(name, str) or not re.fullmatch(r"\w[\w .-]{0,49}", shape_of(name)):
                raise InputError("It needs a name of up to 50 letters, digits, spaces, dots and hyphens.")
        yield name, table


def _job(name: str, entry: dict[str, Any], folder: Path) -> ScheduledJob:
    for key in ("cron", "spider"):
        if key not in entry:
            raise InputError(f"{key} is missing.")
    workers = str(entry.get("workers", 1)).strip()
    if not re.fullmatch(r"[0-9]{1,3}", workers) or not 1 <= int(workers) <= MAX_WORKERS:
        raise InputError(f"workers must be a whole number from 1 to {MAX_WORKERS}, not {workers!r}.")
    job = ScheduledJob(
        name,
        _cron(str(entry["cron"])),
        _timezone(str(entry["timezone"] or "UTC")),
        str(entry["spider"]).strip().lower(),
        {key: _text(value) for key, value in _table(entry.get("arguments", {}), "arguments").items()},
        {key.upper(): _text(value) for key, value in _table(entry.get("settings", {}), "settings").items()},
        int(workers),
        folder,
        _webhook(entry.get("webhook", "")),
    )
    for key, value in (job.arguments | job.settings).items():
        if "webhook" in key.lower():
            raise InputError("webhook is a key of the job itself. Put it right below cron and spider.")
        if _SECRET_SETTING.fullmatch(key) or without_secrets(value) != value:
            raise InputError(f"{key} may hold a secret, which Scrapyd would log. Set it on the node instead.")
    job.arguments_to_send()
    return job


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return json.dumps(value, default=str) if isinstance(value, dict) else str(value).strip()


def _webhook(typed: object) -> str | None:
    """No message quotes it, since any part of it may be a key."""
    address = typed.strip() if isinstance(typed, str) else None
    if address == "":
        return None
    if not address or re.search(r"\s", address) or canonical_url(address) is None:
        raise InputError("webhook must be one address that begins with https:// or http://.")
    return address


def _cron(typed: str) -> str:
    expression = " ".join(typed.split())
    expression = _SHORTHANDS.get(expression.lower(), expression)
    try:
        if next(CronSim(expression, datetime.now(UTC)), None) is None:
            raise InputError(f"cron {typed!r} never comes round.")
    except CronSimError as error:
        raise InputError(
            f"cron {typed!r}: {str(error).lower()}. The fields are minute, hour, day, month and weekday."
        ) from None
    return expression


def _timezone(typed: str) -> ZoneInfo:
    zones = {zone.lower(): zone for zone in available_timezones()}
    key = typed.strip().lower().replace(" ", "_")
    if key not in zones:
        close = [zone for zone in zones if zone.endswith(f"/{key}")] or get_close_matches(key, zones, 1)
        advice = f"Did you mean {zones[min(close)]}?" if close else "Write it like Asia/Kolkata."
        raise InputError(f"Unknown time zone {typed!r}. {advice}")
    return ZoneInfo(zones[key])


def _node(address: object) -> Node:
    url = str(address).strip()
    url = url if "://" in url else f"http://{url}"
    if not isinstance(address, str) or canonical_url(url) is None:
        raise InputError(f"The node {without_secrets(url)!r} is no address like {DEFAULT_ADDRESS}.")
    return Node.at(url)
