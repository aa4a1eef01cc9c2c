"""Following, cancelling and repeating a job."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, current_app, flash, g, redirect, render_template, url_for
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection
from werkzeug import Response

from webmine.features.jobs import queries
from webmine.features.jobs.forms import IMPORT
from webmine.features.jobs.jobs import Job, Jobs
from webmine.features.jobs.plans import Plan
from webmine.features.jobs.uploads import with_upload_names
from webmine.features.reading_lists import count_searched
from webmine.store.runs import find_run, stop_run
from webmine.text.messages.wording import counted
from webmine.toolkit.screens import collections, store

views = Blueprint("jobs", __name__)
views.add_app_template_filter(lambda said: with_upload_names(store(), said), "with_upload_names")
_BANNERS, _LONGEST_BANNER, _LEFT_OUT_NAMED = 4, 400, 5  # they travel in a cookie


@views.record_once
def _keep_jobs(state: BlueprintSetupState) -> None:
    state.app.extensions["jobs"] = Jobs(state.app.extensions["store"])


def jobs() -> Jobs:
    if "jobs" not in g:
        g.jobs = current_app.extensions["jobs"]
        g.jobs.catch_up()
    return g.jobs


def start_job(plan: Plan) -> Response:
    """The answer to any form that starts work: on to the page of its progress."""
    return redirect(url_for("jobs.watch", job_id=jobs().start(plan), collection=None), 303)


def filled_before(kind: str, job_id: str) -> dict[str, Any]:
    """What this form held when it started that job, with its uploads, which no browser fills in again."""
    job = jobs().get(job_id)
    return job.plan.filled if job and job.plan.filled.get("kind") == kind else {}


@views.get("/search/<job_id>")
@views.get("/jobs/<job_id>")
def watch(job_id: str) -> ResponseReturnValue:
    job = _job(job_id)
    plan, status = job.plan, job.status  # read first, so that the run is no older than this
    with store().read() as connection:
        run = find_run(connection, job_id)
        step = _step(connection, plan, run) if run and run["job"] == job_id and status is None else ""
        counts, has_more = queries.totals(connection, run) if run and status is not None else ({}, False)
    ending = (job.tried.run if job.tried else run) or {}
    warnings = ending.get("warnings") or []
    left_out = [f"“{text[:40]}” ({why})" for text, why in plan.syllabus.left_out] if plan.syllabus else []
    if status == 0 and plan.spider == "search":
        if not job.is_announced:  # the page's script asks first, and then the browser
            _announce(plan, left_out, warnings)
            job.is_announced = True
        return redirect(_result_url(plan), 303)
    collections()  # for the menu
    return render_template(
        "jobs/progress.html",
        job=job,
        job_id=job_id,
        run=run,
        step=step,
        status=status,
        counts=counts,
        has_more=has_more,
        error=ending.get("error"),
        warnings=warnings,
        left_out=left_out,
        result_url=_result_url(plan),
        form_url=plan.filled and _form_url(job_id, plan.filled),
    )


@views.post("/jobs/<job_id>/cancel")
def cancel(job_id: str) -> Response:
    if job := jobs().get(job_id):
        job.cancel()
    else:
        with store().read() as connection:
            if stop_run(connection, job_id):
                flash("Stopping. What it has read is kept.")
    return redirect(url_for(".watch", job_id=job_id), 303)


@views.post("/jobs/<job_id>/repeat")
def repeat(job_id: str) -> Response:
    with jobs().uploads_back(job_id):
        return start_job(_job(job_id).plan)


@views.post("/jobs/<job_id>/start")
def start_after_trial(job_id: str) -> Response:
    with jobs().uploads_back(job_id):
        return start_job(replace(_job(job_id).plan, is_trial=False))


def _job(job_id: str) -> Job:
    """A job from before the app was restarted is followed under Runs."""
    if job_id not in jobs():
        with store().read() as connection:
            if run := find_run(connection, job_id):
                abort(redirect(url_for("runs.history", collection=run["collection"]), 303))
    return jobs().get(job_id) or abort(404, "This job’s pages were deleted, or the app has been restarted.")


def _step(connection: Connection, plan: Plan, run: Mapping[str, Any]) -> str:
    """Words for what the job is doing; "" leaves it to the count of pages."""
    if plan.spider == IMPORT:
        return (
            f"Importing, with {counted(run['remaining'], 'file')} to go" if run["remaining"] else "Importing"
        )
    if plan.spider != "search" or (run["counts"] and run["remaining"]):
        return ""
    if run["counts"]:
        return "Sorting the pages into tiers"
    searched, topics = (
        count_searched(connection, run["crawl_id"]),
        plan.syllabus.topics if plan.syllabus else [],
    )
    progress = f" for topic {searched + 1:,} of {len(topics):,}" if searched < len(topics) > 1 else ""
    return f"Asking the search engine{progress}"


def _announce(plan: Plan, left_out: list[str], warnings: list[str]) -> None:
    said = "The search has finished." + (
        f" The syllabus held {plan.syllabus.summary}." if plan.syllabus else ""
    )
    if left_out:
        said += f" {counted(len(left_out), 'line')} left out: {', '.join(left_out[:_LEFT_OUT_NAMED])}"
        said += ", …" if len(left_out) > _LEFT_OUT_NAMED else "."
    flash(said)
    for warning in warnings[:_BANNERS]:
        flash(with_upload_names(store(), warning)[:_LONGEST_BANNER], "warning")
    if len(warnings) > _BANNERS:
        flash("Further warnings are under Runs.", "warning")


def _result_url(plan: Plan) -> str:
    if plan.spider != "search":
        return url_for("explore.search", collection=plan.collection)
    keyword = plan.arguments.get("keyword")
    return url_for(
        "reading.keyword" if keyword else "reading.lists", collection=plan.collection, keyword=keyword
    )


def _form_url(job_id: str, filled: Mapping[str, Any]) -> str:
    """The form opens as it did before, and is then filled with what was typed."""
    if filled["kind"] == "search":
        return url_for(
            "runs.home", keyword=filled.get("like_keyword") or None, into=filled["into"], like=job_id
        )
    return url_for("starting.form", kind=filled["kind"], like=job_id)
