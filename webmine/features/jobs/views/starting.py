"""The forms that start a crawl or an import, or its trial. Each file among a job's arguments is an upload."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from webmine.errors import InputError
from webmine.features.jobs.forms import FORMS, Form
from webmine.features.jobs.plans import Plan
from webmine.features.jobs.queries import ticked_ids
from webmine.features.jobs.uploads import kept_texts, kept_upload
from webmine.features.jobs.views.jobs import filled_before, jobs, start_job
from webmine.files.examples import example_text, split_addresses
from webmine.store.database import Collection
from webmine.store.summaries import load_summaries
from webmine.toolkit.layout import is_web_address
from webmine.toolkit.screens import MAX_UPLOAD_BYTES, collections, store, without_collection

views = Blueprint("starting", __name__)
_MAX_TICKED = 100


@views.get("/start/<kind>")
@without_collection
def form(kind: str) -> str:
    shown, asked = _form(kind), request.args
    usual = {field.name: field.default for field in shown.all_fields} | {"collection": asked.get("into", "")}
    filled: dict[str, Any] = filled_before(kind, asked.get("like", "")) or usual
    source = Collection(store(), asked.get("source", ""))
    page_ids = filled.get("page") or ticked_ids(
        source, asked.getlist("url"), asked.get("set"), _MAX_TICKED + 1
    )
    if len(page_ids) > _MAX_TICKED:
        raise InputError(f"A crawl takes at most {_MAX_TICKED} examples.", "Draw a sample under Sets first.")
    with store().read() as connection:
        ticked = load_summaries(connection, page_ids)
    return render_template(
        "jobs/start.html",
        kind=kind,
        form=shown,
        filled=filled,
        ticked=ticked,
        names=collections(),
        most_bytes=MAX_UPLOAD_BYTES,
    )


@views.post("/start/<kind>")
def start(kind: str) -> Response:
    sent, is_trial, like = _form(kind), "trial" in request.form, request.form.get("like", "")
    typed = sent.typed(request.form)
    ticked = [page_id for page_id in request.form.getlist("page", int) if 0 < page_id < 2**31][:_MAX_TICKED]
    if is_trial and typed.get("first", "").strip().lower() == "next":
        raise InputError("A trial cannot begin at “next”.", "Give a number, or start at once.")
    try:
        with jobs().uploads_back(like), ExitStack() as kept:
            filled = typed | _uploads(sent, kept, filled_before(kind, like))
            given = filled | (_examples(kept, typed, ticked) if kind == "focused" else {})
            plan = Plan.checked(sent.spider, sent.arguments(given), {})
            return start_job(replace(plan, filled=filled | {"page": ticked, "kind": kind}, is_trial=is_trial))
    except InputError as error:
        raise InputError(sent.with_label(error.cause), error.hint) from error


def _form(kind: str) -> Form:
    return FORMS.get(kind) or abort(404, "There is no such form.")


def _uploads(sent: Form, kept: ExitStack, before: Mapping[str, Any]) -> dict[str, Any]:
    """Save each field's file. A field of several gets a JSON list of their paths."""
    uploads = {}
    for field in (field for field in sent.all_fields if field.is_upload):
        files = filter(None, request.files.getlist(field.name))
        paths = [kept.enter_context(kept_upload(store(), one.filename or "", one.read())) for one in files]
        if paths and field.kind == "files":
            name = paths[0].name + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
            paths = [kept.enter_context(kept_upload(store(), name, json.dumps(paths, default=str).encode()))]
        if paths:
            uploads[field.name] = paths[0]
        elif field.name in request.form.getlist("reuse") and field.name in before:
            uploads[field.name] = before[field.name]
    return uploads


def _examples(kept: ExitStack, typed: Mapping[str, str], ticked: Sequence[int]) -> dict[str, str | Path]:
    """A focused crawl's examples and start. Ticked pages give their stored text, and need no fetch."""
    if not ticked:
        try:
            listed = "\n".join(split_addresses(typed["examples"].strip()))
        except ValueError as error:
            raise InputError(f"Tick some pages, or give as examples {error}.") from None
        return {"examples": kept.enter_context(kept_upload(store(), "examples.urls", listed.encode()))}
    with store().read() as connection:
        rows = load_summaries(connection, ticked, text=True)
    if len(rows) < len(ticked):
        raise InputError("A ticked page has been removed since.", "Tick the examples again.")
    if not (starts := typed["url"].strip() or " ".join(row.url for row in rows if is_web_address(row.url))):
        raise InputError("No ticked page has a web address.", "Fill in “Start from”, under More options.")
    texts = [example_text(row.title, row.text) for row in rows]
    return {"examples": kept_texts(store(), "ticked pages", texts), "url": starts}
