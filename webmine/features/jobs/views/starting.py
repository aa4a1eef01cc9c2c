"""The forms that start a crawl or an import, or its trial."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from sqlalchemy import Connection, Row, select
from werkzeug import Response

from webmine.errors import InputError
from webmine.features.explore import load_summaries
from webmine.features.jobs import arguments as form_values
from webmine.features.jobs.arguments import MAX_TICKED, Arguments
from webmine.features.jobs.forms import FORMS, IMPORT, Form
from webmine.features.jobs.jobs import Plan, crawl_command, import_command
from webmine.features.jobs.trials import TRIAL_OPTIONS, TRIAL_PAGES, trial_arguments
from webmine.features.jobs.views.jobs import jobs, start_job
from webmine.store.schema import is_live, pages
from webmine.store.sets import members_of
from webmine.text.messages.wording import counted
from webmine.toolkit.screens import MAX_UPLOAD_BYTES, collections, store

views = Blueprint("starting", __name__)


@views.get("/start/<kind>")
def form(kind: str) -> str:
    shown = _form(kind)
    filled = _filled_before(kind, request.args.get("like", "")) or {
        **{field.name: field.default for field in shown.all_fields},
        "collection": request.args.get("into", ""),
    }
    with store().read() as connection:
        ticked = _ticked_pages(connection, filled.get("page") or _ticked_ids(connection))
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
    sent, before = _form(kind), _filled_before(kind, request.form.get("like", ""))
    ticked = [page_id for page_id in request.form.getlist("page", int) if 0 < page_id < 2**31][:MAX_TICKED]
    try:
        with ExitStack() as kept:
            uploads = _uploads(sent, kept, before)
            given = form_values.typed_arguments(sent, request.form) | uploads
            if kind == "focused":
                given |= form_values.keep_examples(store(), kept, given, ticked)
            given = form_values.complete(sent, given)
            typed = {field.name: request.form.get(field.name, "") for field in sent.typed_fields}
            filled = {**typed, **uploads, "page": ticked, "kind": kind}
            whole = replace(plan_for(sent.spider, given), filled=filled)
            return start_job(_trial(sent.spider, given, whole) if "trial" in request.form else whole)
    except InputError as error:
        raise InputError(form_values.with_labels(sent, str(error))) from error


def plan_for(spider: str, asked: Arguments, recorded: Mapping[str, str] | None = None) -> Plan:
    """A crawl or an import, with a form's arguments or with those on a run's record."""
    given = {**(recorded or {}), **asked}
    collection = str(given.get("collection", spider))
    result_url = url_for("explore.search", collection=collection)
    if spider != IMPORT:
        command = crawl_command(spider, asked, recorded)
        return Plan(command, "crawl", f"Crawling into “{collection}”", result_url, opens_result=False)
    return Plan(
        import_command(given),
        "import",
        f"Importing into “{collection}”",
        result_url,
        describe_step=_describe_import,
        opens_result=False,
        lists_messages=True,
    )


def _trial(spider: str, given: Arguments, whole: Plan) -> Plan:
    if spider == IMPORT:
        command = [*whole.command, f"_trial={TRIAL_PAGES}"]
    else:
        command = [*crawl_command(spider, trial_arguments(spider, given)), *TRIAL_OPTIONS]
    return replace(whole, command=command, noun="trial", title="Trying the first pages", trial_of=whole)


def _describe_import(connection: Connection, run: Mapping[str, Any]) -> str:
    return f"Importing, with {counted(run['remaining'], 'file')} to go" if run["remaining"] else "Importing"


def _form(kind: str) -> Form:
    return FORMS.get(kind) or abort(404, "There is no such form.")


def _filled_before(kind: str, job_id: str) -> Mapping[str, Any]:
    """What this form held when it started that job, with its uploads, which no browser fills in again."""
    job = jobs().get(job_id)
    return job.plan.filled if job and job.plan.filled.get("kind") == kind else {}


def _uploads(sent: Form, kept: ExitStack, before: Mapping[str, Any]) -> Arguments:
    uploads: Arguments = {}
    for field in sent.all_fields:
        if field.is_upload and (files := list(filter(None, request.files.getlist(field.name)))):
            uploads[field.name] = form_values.keep_files(store(), kept, field, files)
        elif field.is_upload and field.name in request.form.getlist("reuse") and field.name in before:
            uploads[field.name] = before[field.name]
    return uploads


def _ticked_ids(connection: Connection) -> list[int]:
    """The pages that were ticked in a list of the collection `source`, or the members of a set."""
    source, page_set = request.args.get("source", ""), request.args.get("set")
    chosen = (
        pages.c.id.in_(members_of(connection, source, page_set)) & is_live
        if page_set
        else pages.c.url.in_(request.args.getlist("url")[: MAX_TICKED + 1])
    )
    found = select(pages.c.id).where(pages.c.collection == source, chosen).order_by(pages.c.id)
    return list(connection.scalars(found.limit(MAX_TICKED + 1)))


def _ticked_pages(connection: Connection, page_ids: Sequence[int]) -> list[Row[Any]]:
    if len(page_ids) > MAX_TICKED:
        raise InputError(f"A crawl takes at most {MAX_TICKED} examples. Draw a sample under Sets first.")
    return load_summaries(connection, page_ids)
