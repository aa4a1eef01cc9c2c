"""The front page, and the record of runs."""

from flask import Blueprint, abort, render_template, url_for
from werkzeug import Response

from webmine.features.jobs.crawl_summary import crawl_section, focus
from webmine.features.jobs.jobs import Plan, crawl_command
from webmine.features.jobs.views.jobs import jobs, start_job
from webmine.features.jobs.views.searching import search_form
from webmine.features.jobs.views.starting import plan_for
from webmine.features.reading_lists import reading_lists
from webmine.store.database import Collection
from webmine.store.runs import job_to_stop, list_runs
from webmine.toolkit.layout import CARD_PARTS
from webmine.toolkit.screens import MenuEntry, Paging, collection, collections, store

views = Blueprint("runs", __name__)
MENU = [MenuEntry("Collection", 42, "Runs", "runs.history", "clock")]
_FULL_CARDS = 24


@views.get("/")
def home() -> str:
    with store().read() as connection:
        latest = {run["collection"]: run for run in reversed(list_runs(connection))}
    running = {job_id: job for job_id, job in list(jobs().items()) if job.status is None}
    parts = {
        name: [part for part_of in CARD_PARTS if (part := part_of(Collection(store(), name)))]
        for name in list(collections())[:_FULL_CARDS]
    }
    return render_template(
        "jobs/home.html",
        sizes=collections(),
        parts=parts,
        latest=latest,
        running=running,
        **search_form(),
    )


@views.get("/runs")
def history() -> str:
    name = collection().name
    with store().read() as connection:
        runs = list_runs(connection, name)
        found = focus(connection, name)
        crawl = crawl_section(connection, name, reading_lists(connection, name))
    return render_template(
        "jobs/runs.html",
        runs=runs,
        crawl=crawl,
        focus=found,
        paging=Paging.asked(),
        jobs=jobs(),
        job_to_stop=job_to_stop,
    )


@views.post("/runs/<int:run_id>/repeat")
def repeat_run(run_id: int) -> Response:
    """Run a job again with the arguments on record. An unfinished crawl goes on where it stopped."""
    with store().read() as connection:
        run = next((run for run in list_runs(connection, collection().name) if run["id"] == run_id), None)
    if run is None:
        abort(404, "This collection has no such run.")
    if job := jobs().get(run["job"]):
        return start_job(job.plan)
    arguments = run["arguments"] | {"collection": collection().name}
    if run["spider"] != "search":
        return start_job(plan_for(run["spider"], {}, arguments))
    command = crawl_command("search", {}, arguments)
    return start_job(
        Plan(command, "search", f"Searching again in “{collection().name}”", url_for("reading.lists"))
    )
