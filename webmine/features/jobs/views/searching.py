"""The form that starts a search for a keyword or a syllabus."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flask import Blueprint, request
from werkzeug import Response

from webmine.engines.choice import ENGINES, choose_engines
from webmine.errors import InputError
from webmine.features.jobs.plans import Plan
from webmine.features.jobs.uploads import kept_upload
from webmine.features.jobs.views.jobs import filled_before, start_job
from webmine.features.reading_lists import (
    arguments_of,
    clean_keyword,
    keyword_key,
    read_syllabus,
    unit_title,
    units,
)
from webmine.toolkit.screens import collections, store

views = Blueprint("searching", __name__)
_ENGINE_ARGUMENTS = ("engine", "engine_url", "source")
_OWN_FIELDS = ("keyword", "keywords", "unit", "collection", "results")  # never taken over from a run unseen
_TYPED_FIELDS = ("keyword", "syllabus", "engine", "collection", "unit", "results", "like_keyword")
_AS_BEFORE = "before"


def search_form() -> dict[str, Any]:
    """What the form shows. For a collection or a keyword that was searched before, it looks there again."""
    into, keyword = request.args.get("into", ""), request.args.get("keyword", "")
    with store().read() as connection:
        named = [unit for unit in dict.fromkeys(units(connection, into).values()) if unit]
    before = _earlier_arguments(into, keyword)
    usual = {"keyword": keyword, "collection": into or "search", "engine": _engine_choice(before)}
    filled = filled_before("search", request.args.get("like", ""))
    return {
        "filled": usual | {"results": before.get("results", 15), **filled},
        "engines": [name for name in ENGINES if _is_ready(name)],
        "sizes": collections(),
        "before": before,
        "inherited": {name: before[name] for name in before if name not in _OWN_FIELDS + _ENGINE_ARGUMENTS},
        "units": [] if keyword else [(unit, unit_title(unit)) for unit in named],
    }


@views.post("/search")
def start_search() -> Response:
    form = request.form
    keyword, pasted = form.get("keyword", "").strip(), form.get("syllabus", "")
    upload = _upload(may_reuse=not (keyword or pasted.strip()))
    if sum(map(bool, (keyword, pasted.strip(), upload))) != 1:
        raise InputError("Give just one of these: a keyword, a pasted syllabus, or a file.")
    asked, recorded = _options()
    filled: dict[str, Any] = {name: form[name] for name in _TYPED_FIELDS if name in form}
    filled |= {"kind": "search", "into": form.get("like_collection") or asked["collection"]}
    if keyword:
        asked |= {"keyword": clean_keyword(keyword), "unit": form.get("unit", "")}
        return start_job(replace(Plan.checked("search", asked, recorded), filled=filled))
    with kept_upload(store(), *(upload or ("syllabus.txt", pasted.encode()))) as path:
        understood = read_syllabus(path)
        plan = Plan.checked("search", asked | {"keywords": str(path)}, recorded)
        return start_job(replace(plan, filled=filled | {"file": upload and path}, syllabus=understood))


def _upload(may_reuse: bool) -> tuple[str, bytes] | None:
    """The chosen file, or that of the search which the form came back from."""
    if chosen := request.files.get("file"):
        return chosen.filename or "", chosen.read()
    path = filled_before("search", request.form.get("reuse", "")).get("file")
    return (path.name, path.read_bytes()) if may_reuse and path and path.exists() else None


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
    collection = form.get("collection", "").strip() or "search"
    asked = {"collection": collection, "results": form.get("results", "").strip()}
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
