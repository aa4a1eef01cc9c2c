"""Following, cancelling and repeating a job."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, current_app, flash, g, redirect, render_template, url_for
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, select
from werkzeug import Response

from webmine.features.jobs.jobs import Job, Jobs, Plan
from webmine.store import schema
from webmine.store.frontier import crawls, queue
from webmine.store.runs import find_run, stop_run
from webmine.toolkit.screens import collections, store

views = Blueprint("jobs", __name__)
_BANNERS, _LONGEST_BANNER = 4, 400  # they travel in a cookie


@views.record_once
def _keep_jobs(state: BlueprintSetupState) -> None:
    state.app.extensions["jobs"] = Jobs(state.app.extensions["store"])


def start_job(plan: Plan) -> Response:
    """The answer to any form that starts work: on to the page of its progress."""
    return redirect(url_for("jobs.watch", job_id=jobs().start(plan), collection=None), 303)


def jobs() -> Jobs:
    if "jobs" not in g:
        g.jobs = current_app.extensions["jobs"]
        g.jobs.catch_up()
    return g.jobs


@views.get("/search/<job_id>")
@views.get("/jobs/<job_id>")
def watch(job_id: str) -> ResponseReturnValue:
    job = _job(job_id)
    plan, status = job.plan, job.status  # read first, so that the run is no older than this
    with store().read() as connection:
        run = find_run(connection, job_id)
        step = plan.describe_step(connection, run) if run and run["job"] == job_id and status is None else ""
        counts, has_more = _totals(connection, run) if run and status is not None else ({}, False)
    warnings = job.tried.warnings if job.tried else (run and run["warnings"]) or []
    if status == 0 and plan.opens_result:
        if not job.is_announced:  # the page's script asks first, and then the browser
            flash(f"The {plan.noun} has finished. {plan.closing_note}".strip())
            for warning in warnings[:_BANNERS]:
                flash(warning[:_LONGEST_BANNER], "warning")
            if len(warnings) > _BANNERS:
                flash("Further warnings are under Runs.", "warning")
            job.is_announced = True
        return redirect(plan.result_url, 303)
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
        warnings=warnings,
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
        return start_job(_job(job_id).plan.trial_of or abort(404, "This job is no trial."))


def _totals(connection: Connection, run: Mapping[str, Any]) -> tuple[dict[str, int], bool]:
    """The outcomes of the run's crawl, with those from before it was resumed, and whether addresses wait."""
    if (crawl_id := run["crawl_id"]) is None:
        return run["counts"], False
    this_round = connection.scalar(select(schema.crawls.c.round).filter_by(id=crawl_id))
    waiting = queue.count(connection, crawl_id, queue.State.WAITING, at_most=1)
    return crawls.outcome_counts(connection, crawl_id, this_round), bool(waiting)


def _job(job_id: str) -> Job:
    """A job from before the app was restarted is followed under Runs."""
    if job_id not in jobs():
        with store().read() as connection:
            if run := find_run(connection, job_id):
                abort(redirect(url_for("runs.history", collection=run["collection"]), 303))
    return jobs().get(job_id) or abort(404, "This job’s pages were deleted, or the app has been restarted.")
