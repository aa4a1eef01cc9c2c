"""The front page, starting and watching a search, and the record of runs."""

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webmine.engines.choice import ENGINES
from webmine.library.search.keywords import clean_keyword
from webmine.library.search.results import reading_lists
from webmine.store.runs import Status, list_runs
from webmine.web.searching import Searches
from webmine.web.sections import crawl_section
from webmine.web.views.context import Paging, collection, collections, done, store

views = Blueprint("runs", __name__)


@views.get("/")
def home() -> str:
    with store().read() as connection:
        latest = {run["collection"]: run for run in reversed(list_runs(connection))}
    return render_template("app/home.html", sizes=collections(), latest=latest, engines=ENGINES)


@views.post("/search")
def start_search() -> ResponseReturnValue:
    form = request.form
    engine, _, source = form.get("engine", "").partition(":")
    job_id = _searches().start(
        clean_keyword(form["keyword"]),
        form.get("collection", "").strip() or "search",
        engine=engine,
        source=source,
        results=form.get("results", "").strip(),
    )
    return redirect(url_for(".watch_search", job_id=job_id), 303)


@views.get("/search/<job_id>")
def watch_search(job_id: str) -> ResponseReturnValue:
    job = _searches().jobs.get(job_id) or abort(404, "The app has been restarted since. See the runs.")
    has_ended = job.status is not None  # read first, so that the run is no older than this
    with store().read() as connection:
        run = next((run for run in list_runs(connection) if run["job"] == job_id), None)
    if has_ended and run and run["status"] == Status.FINISHED:
        target = {"collection": run["collection"], "keyword": job.keyword}
        return done("The search has finished.", "reading.keyword", **target)
    return render_template("app/progress.html", job=job, run=run, has_ended=has_ended)


@views.get("/runs")
def history() -> str:
    name = collection()
    with store().read() as connection:
        runs = list_runs(connection, name)
        crawl = crawl_section(connection, name, reading_lists(connection, name))
    return render_template("app/runs.html", runs=runs, crawl=crawl, paging=Paging.asked())


def _searches() -> Searches:
    return current_app.extensions["searches"]
