"""Following, cancelling and repeating a job."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, current_app, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, select
from werkzeug import Response

from webmine.store import schema
from webmine.store.frontier import crawls, queue
from webmine.store.runs import list_runs
from webmine.web.jobs import Job, Jobs, Plan
from webmine.web.views.context import collections, store

views = Blueprint("jobs", __name__)


def start_job(plan: Plan) -> Response:
    """The answer to any form that starts work: on to the page of its progress."""
    return redirect(url_for("jobs.watch", job_id=jobs().start(plan), collection=None), 303)


def jobs() -> Jobs:
    return current_app.extensions["jobs"]


@views.get("/search/<job_id>")
@views.get("/jobs/<job_id>")
def watch(job_id: str) -> ResponseReturnValue:
    job = _job(job_id)
    plan, status = job.plan, job.status  # read first, so that the run is no older than this
    if status == 0 and plan.opens_result:
        if not job.is_announced:  # the page's script asks first, and then the browser
            flash(f"The {plan.noun} has finished. {plan.closing_note}".strip())
            job.is_announced = True
        return redirect(plan.result_url, 303)
    with store().read() as connection:
        run = next((run for run in list_runs(connection) if run["job"] == job_id), None)
        step = plan.describe_step(connection, run) if run and status is None else ""
        counts, has_more = _totals(connection, run) if run and status is not None else ({}, False)
    collections()  # for the menu
    return render_template(
        "app/progress.html",
        job=job,
        job_id=job_id,
        run=run,
        step=step,
        status=status,
        counts=counts,
        has_more=has_more,
    )


@views.post("/jobs/<job_id>/cancel")
def cancel(job_id: str) -> Response:
    _job(job_id).cancel()
    return redirect(url_for(".watch", job_id=job_id), 303)


@views.post("/jobs/<job_id>/repeat")
def repeat(job_id: str) -> Response:
    return start_job(_job(job_id).plan)


@views.post("/jobs/<job_id>/start")
def start_after_trial(job_id: str) -> Response:
    return start_job(_job(job_id).plan.trial_of or abort(404, "This job is no trial."))


def _totals(connection: Connection, run: Mapping[str, Any]) -> tuple[dict[str, int], bool]:
    """The outcomes of the run's crawl, with those from before it was resumed, and whether addresses wait."""
    if (crawl_id := run["crawl_id"]) is None:
        return run["counts"], False
    this_round = connection.scalar(select(schema.crawls.c.round).filter_by(id=crawl_id))
    waiting = queue.count(connection, crawl_id, queue.State.WAITING, at_most=1)
    return crawls.outcome_counts(connection, crawl_id, this_round), bool(waiting)


def _job(job_id: str) -> Job:
    return jobs().get(job_id) or abort(404, "The app has been restarted since. See the runs.")
