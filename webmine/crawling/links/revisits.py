"""Asking whether a page has changed, and learning how often it does."""

from enum import StrEnum
from typing import Any

from webmine.crawling.visit import Visit
from webmine.outcomes import ABSENCES, Outcome, http_outcome
from webmine.store.frontier.queue import Task
from webmine.urls import canonical_url

_HOUR = 3600.0
_FIRST_INTERVAL, _SHORTEST, _LONGEST = 24 * _HOUR, _HOUR, 90 * 24 * _HOUR


class Revisit(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    GONE = "gone"


def conditional_headers(task: Task) -> dict[str, str]:
    headers = {"If-None-Match": task.etag, "If-Modified-Since": task.last_modified}
    return {name: value for name, value in headers.items() if value}


def note_change(visit: Visit) -> None:
    """The interval halves when a page has changed, and doubles when it has not."""
    task = visit.task
    # Validators are kept only beside an outcome that a 304 may confirm.
    values: dict[str, Any] = {"etag": None, "last_modified": None, "change": None}
    if visit.outcome == http_outcome(304) and task.outcome and conditional_headers(task):
        visit.outcome, visit.detail = task.outcome, ""
        values = {"change": Revisit.UNCHANGED}
    elif visit.prepared:
        is_same = visit.prepared.digest == task.digest
        # Those of a redirect's target say nothing of the address that is asked for.
        validators = visit.headers if visit.url == canonical_url(task.url) else {}
        values = {
            "change": Revisit.NEW
            if task.digest is None
            else Revisit.UNCHANGED
            if is_same
            else Revisit.CHANGED,
            "digest": visit.prepared.digest,
            "etag": _one_line(validators.get("etag")),
            "last_modified": _one_line(validators.get("last-modified")),
        }
    elif task.digest and visit.outcome in (*ABSENCES, Outcome.NOINDEX):
        values |= {"change": Revisit.GONE, "digest": None}
    factor = {Revisit.CHANGED: 0.5, Revisit.UNCHANGED: 2, Revisit.GONE: 2}.get(values["change"], 1)
    values["revisit_after"] = min(max((task.revisit_after or _FIRST_INTERVAL) * factor, _SHORTEST), _LONGEST)
    visit.frontier_row |= values


def _one_line(header: str | None) -> str | None:
    return header if header and header.isascii() and header.isprintable() else None
