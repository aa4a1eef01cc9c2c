"""The front page, and the record of runs."""

from typing import Any

from flask import Blueprint, abort, render_template
from werkzeug import Response

from webmine.features.jobs.overview import address_sections, focus_sections
from webmine.features.jobs.plans import Plan
from webmine.features.jobs.views.jobs import jobs, start_job
from webmine.features.jobs.views.searching import search_form
from webmine.store.database import Collection
from webmine.store.runs import job_to_stop, list_runs
from webmine.toolkit.layout import CARD_PARTS
from webmine.toolkit.screens import MenuEntry, Paging, collection, collections, store, without_collection

views = Blueprint("runs", __name__)
MENU = [MenuEntry("Collection", 42, "Runs", "runs.history", "clock")]
_FULL_CARDS = 24


@views.get("/")
@without_collection
def home() -> str:
    with store().read() as connection:
        latest = {run["collection"]: run for run in reversed(list_runs(connection))}
    parts = {
        name: [part for part_of in CARD_PARTS if (part := part_of(Collection(store(), name)))]
        for name in list(collections())[:_FULL_CARDS]
    }
    return render_template("jobs/home.html", parts=parts, latest=latest, jobs=jobs(), **search_form())


@views.get("/runs")
def history() -> str:
    return render_template(
        "jobs/runs.html",
        runs=_runs(),
        sections=[*focus_sections(collection()), *address_sections(collection())],
        paging=Paging.asked(),
        jobs=jobs(),
        job_to_stop=job_to_stop,
    )


@views.post("/runs/<int:run_id>/repeat")
def repeat_run(run_id: int) -> Response:
    """Run a job again with the arguments on record. An unfinished crawl goes on where it stopped."""
    run = next((one for one in _runs() if one["id"] == run_id), None) or abort(404, "There is no such run.")
    if job := jobs().get(run["job"]):
        return start_job(job.plan)
    return start_job(Plan.checked(run["spider"], {"collection": collection().name}, run["arguments"]))


def _runs() -> list[dict[str, Any]]:
    with store().read() as connection:
        return list_runs(connection, collection().name)
