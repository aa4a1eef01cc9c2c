"""The front page, and the record of runs."""

from flask import Blueprint, abort, render_template, url_for
from werkzeug import Response

from webmine.library.search.results import reading_lists
from webmine.library.taxonomy.loading import load_taxonomy
from webmine.store.runs import job_to_stop, list_runs
from webmine.web.jobs import Plan, crawl_command
from webmine.web.reports.sections import crawl_section
from webmine.web.views.context import Paging, collection, collections, store
from webmine.web.views.jobs import jobs, start_job
from webmine.web.views.searching import search_form
from webmine.web.views.starting import plan_for

views = Blueprint("runs", __name__)
_CARDS_WITH_CATEGORIES = 24


@views.get("/")
def home() -> str:
    with store().read() as connection:
        latest = {run["collection"]: run for run in reversed(list_runs(connection))}
    running = {job_id: job for job_id, job in list(jobs().items()) if job.status is None}
    taxonomies = {name: load_taxonomy(store(), name) for name in list(collections())[:_CARDS_WITH_CATEGORIES]}
    return render_template(
        "app/home.html",
        sizes=collections(),
        taxonomies=taxonomies,
        latest=latest,
        running=running,
        **search_form(),
    )


@views.get("/runs")
def history() -> str:
    name = collection()
    with store().read() as connection:
        runs = list_runs(connection, name)
        crawl = crawl_section(connection, name, reading_lists(connection, name))
    return render_template(
        "app/runs.html", runs=runs, crawl=crawl, paging=Paging.asked(), jobs=jobs(), job_to_stop=job_to_stop
    )


@views.post("/runs/<int:run_id>/repeat")
def repeat_run(run_id: int) -> Response:
    """Run a job again with the arguments on record. An unfinished crawl goes on where it stopped."""
    with store().read() as connection:
        run = next((run for run in list_runs(connection, collection()) if run["id"] == run_id), None)
    if run is None:
        abort(404, "This collection has no such run.")
    if job := jobs().get(run["job"]):
        return start_job(job.plan)
    arguments = run["arguments"] | {"collection": collection()}
    if run["spider"] != "search":
        return start_job(plan_for(run["spider"], {}, arguments))
    command = crawl_command("search", {}, arguments)
    return start_job(
        Plan(command, "search", f"Searching again in “{collection()}”", url_for("reading.lists"))
    )
