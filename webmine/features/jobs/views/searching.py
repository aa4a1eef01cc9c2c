"""The form that starts a search for a keyword or a syllabus."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from flask import Blueprint, request, url_for
from sqlalchemy import Connection
from werkzeug import Response

from webmine.engines.choice import ENGINES, choose_engines
from webmine.errors import InputError
from webmine.features.jobs.jobs import Plan, crawl_command
from webmine.features.jobs.uploads import kept_upload
from webmine.features.jobs.views.jobs import jobs, start_job
from webmine.features.reading_lists import (
    Syllabus,
    arguments_of,
    clean_keyword,
    count_searched,
    keyword_key,
    read_syllabus,
    unit_title,
)
from webmine.features.reading_lists import units as units_of
from webmine.text.messages.wording import counted
from webmine.toolkit.screens import store

views = Blueprint("searching", __name__)
_ENGINE_ARGUMENTS = ("engine", "engine_url", "source")
_OWN_FIELDS = ("keyword", "keywords", "unit", "collection", "results")  # never taken over from a run unseen
_TYPED_FIELDS = ("keyword", "syllabus", "engine", "collection", "unit", "results")
_AS_BEFORE = "before"
_LEFT_OUT_NAMED = 5


def search_form() -> dict[str, Any]:
    """What the form shows. For a collection or a keyword that was searched before, it looks there again."""
    into, keyword = request.args.get("into", ""), request.args.get("keyword", "")
    with store().read() as connection:
        units = [unit for unit in dict.fromkeys(units_of(connection, into).values()) if unit]
    before = _earlier_arguments(into, keyword)
    usual = {"keyword": keyword, "collection": into or "search", "engine": _engine_choice(before)}
    filled = _filled_before(request.args.get("like", ""))
    return {
        "filled": usual | {"results": before.get("results", 15), **filled},
        "engines": [name for name in ENGINES if _is_ready(name)],
        "before": before,
        "inherited": {name: before[name] for name in before if name not in _OWN_FIELDS + _ENGINE_ARGUMENTS},
        "units": [] if keyword else [(unit, unit_title(unit)) for unit in units],
    }


@views.post("/search")
def start_search() -> Response:
    form = request.form
    keyword, pasted = form.get("keyword", "").strip(), form.get("syllabus", "")
    upload = _chosen_file() or (None if keyword or pasted.strip() else _earlier_file())
    if sum(map(bool, (keyword, pasted.strip(), upload))) != 1:
        raise InputError("Give just one of these: a keyword, a pasted syllabus, or a file.")
    collection = form.get("collection", "").strip() or "search"
    asked, recorded = _options()
    asked["collection"] = collection
    # The form opens as it did before, and is then filled with what was typed.
    into = form.get("like_collection") or collection
    form_url = url_for("runs.home", keyword=form.get("like_keyword") or None, into=into)
    filled = {name: form[name] for name in _TYPED_FIELDS if name in form}
    if keyword:
        keyword = clean_keyword(keyword)
        command = crawl_command(
            "search", asked | {"keyword": keyword, "unit": form.get("unit", "")}, recorded
        )
        result_url = url_for("reading.keyword", collection=collection, keyword=keyword)
        step = partial(_describe_step, 1)
        title = f"Searching for “{keyword}”"
        return start_job(
            Plan(command, "search", title, result_url, form_url, describe_step=step, filled=filled)
        )
    name, content = upload or ("syllabus.txt", pasted.encode())
    with kept_upload(store(), name, content) as path:
        understood = read_syllabus(path)
        command = crawl_command("search", {**asked, "keywords": path}, recorded)
        plan = _syllabus_plan(command, understood, collection, form_url)
        return start_job(replace(plan, filled={**filled, "file": path if upload else None}))


def _filled_before(job_id: str) -> Mapping[str, Any]:
    """What the form held when it started that job."""
    job = jobs().get(job_id)
    return job.plan.filled if job and job.plan.noun == "search" else {}


def _chosen_file() -> tuple[str, bytes] | None:
    upload = request.files.get("file")
    return (upload.filename or "", upload.read()) if upload else None


def _earlier_file() -> tuple[str, bytes] | None:
    """The file of the search that the form came back from, which no browser fills in again."""
    path = _filled_before(request.form.get("reuse", "")).get("file")
    return (path.name, path.read_bytes()) if path and path.exists() else None


def _is_ready(engine: str) -> bool:
    """Whether the engine has its address and key, which no form can give."""
    try:
        return not choose_engines(engine, None, os.environ.get)[0].needs_browser
    except InputError:
        return False


def _options() -> tuple[dict[str, str], dict[str, str]]:
    """The arguments that the form gives, and those that it takes over from an earlier search."""
    form = request.form
    before = _earlier_arguments(form.get("like_collection", ""), form.get("like_keyword", ""))
    recorded = {name: value for name, value in before.items() if name not in _OWN_FIELDS}
    asked = {"results": form.get("results", "").strip()}
    if form.get("engine") != _AS_BEFORE:
        recorded = {name: value for name, value in recorded.items() if name not in _ENGINE_ARGUMENTS}
        asked["engine"], _, asked["source"] = form.get("engine", "").partition(":")
    elif "engine_url" not in recorded:
        raise InputError("The earlier search is gone. Choose where to look.")
    return asked, recorded


def _earlier_arguments(collection: str, keyword: str) -> dict[str, str]:
    with store().read() as connection:
        return arguments_of(connection, collection, keyword_key(keyword))


def _engine_choice(before: Mapping[str, str]) -> str:
    """The value of the menu "Look in" that stands for an earlier search's engine."""
    if "source" in before:
        return f"local:{before['source']}"
    return _AS_BEFORE if "engine_url" in before else before.get("engine", "").lower()


def _syllabus_plan(command: list[Any], understood: Syllabus, collection: str, form_url: str) -> Plan:
    left_out = [f"“{text[:40]}” ({why})" for text, why in understood.left_out]
    units = [
        (f"{unit_title(unit)} — " if unit else "") + "; ".join(keywords)
        for unit, keywords in understood.units.items()
    ]
    closing_note = f"The syllabus held {understood.summary}."
    if left_out:
        closing_note += f" {counted(len(left_out), 'line')} left out: {', '.join(left_out[:_LEFT_OUT_NAMED])}"
        closing_note += ", …" if len(left_out) > _LEFT_OUT_NAMED else "."
    return Plan(
        command,
        "search",
        f"Searching for {understood.summary}",
        url_for("reading.lists", collection=collection),
        form_url,
        (*units, *([f"Left out: {', '.join(left_out)}"] if left_out else [])),
        closing_note,
        partial(_describe_step, len(understood.topics)),
    )


def _describe_step(keywords: int, connection: Connection, run: Mapping[str, Any]) -> str:
    searched = count_searched(connection, run["crawl_id"])
    if searched < keywords and not run["counts"]:
        return "Asking the search engine" + (
            f" for topic {searched + 1:,} of {keywords:,}" if keywords > 1 else ""
        )
    return "Sorting the pages into tiers" if run["counts"] and not run["remaining"] else ""
