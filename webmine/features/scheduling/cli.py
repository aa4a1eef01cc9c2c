"""webmine node and schedule"""

import logging
import os
import time
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webmine.errors import InputError, WebmineError
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import JsonOption, print_json

if TYPE_CHECKING:
    from webmine.features.scheduling.timetable import Timetable

_LISTED_RUNS = 3

commands = typer.Typer()


@commands.command()
def node(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 6800,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    jobs: Annotated[int, typer.Option(min=1, help="How many may run at once.")] = 4,
) -> None:
    """Start a Scrapyd node with this webmine deployed to it."""
    from webmine.features.scheduling.hosting import become_node, ensure_credentials, prepare_node
    from webmine.features.scheduling.nodes import PASSWORD_FILE
    from webmine.store.database import Store
    from webmine.store.profiles import list_profiles

    store = Store()
    list_profiles(store)  # shares those that are only files here
    folder = prepare_node(store, host, port, jobs)
    credentials = ensure_credentials(store.directory)
    place = "SCRAPYD_PASSWORD" if os.environ.get("SCRAPYD_PASSWORD") else store.directory / PASSWORD_FILE
    print(f"Node: http://{host}:{port} (user {credentials.user}; the password is in {place})")
    print(f"Store: {store}\nLogs of jobs: {folder / 'logs'}", flush=True)
    become_node(store, folder, host, port, credentials)


@commands.command()
def schedule(
    file: Annotated[Path, typer.Argument(help="The timetable, in TOML.")],
    check: Annotated[bool, typer.Option("--check", help="Only check the file and its jobs' files.")] = False,
    next_: Annotated[bool, typer.Option("--next", help="Only list the next runs.")] = False,
    now: Annotated[str | None, typer.Option(metavar="JOB", help="Only submit this job, at once.")] = None,
    once: Annotated[bool, typer.Option("--once", help="Submit what is due, and end.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Keep a timetable: give each job, when it is due, to the least busy Scrapyd node."""
    from webmine.features.scheduling import clock, webhooks
    from webmine.features.scheduling.timetable import read_timetable
    from webmine.store.database import Store

    if sum([check, next_, now is not None, once]) > 1:
        raise InputError("Give only one of --check, --next, --now and --once.")
    if as_json and not next_:
        raise InputError("--json goes with --next.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("webmine").setLevel(logging.INFO)
    timetable = read_timetable(file)
    size = f"{counted(len(timetable.jobs), 'job')} on {counted(len(timetable.nodes), 'node')}"
    if check:
        print(f"{file} is sound: {size}.")
        return
    if next_:
        _print_next_runs(timetable, as_json)
        return
    with Store() as store:
        if now is not None:
            job, due = timetable.job_named(now), datetime.now(UTC)
            for job_id, address in clock.submit(store, timetable, job, due, due.timestamp()):
                print(f"{job_id} runs on {address}")
            if job.webhook:
                print(
                    "Waiting for its end, to call its webhook (Ctrl-C leaves that to the timetable)",
                    flush=True,
                )
                webhooks.wait_for(store, timetable, job.batch_at(due))
        elif not once:
            print(f"Keeping {file}: {size} (Ctrl-C stops it)", flush=True)
            clock.keep(store, file, timetable)
        elif not clock.run_due(store, timetable, time.time()):
            raise WebmineError("Not every job that is due could be submitted. The next run tries again.")


def _print_next_runs(timetable: "Timetable", as_json: bool) -> None:
    from webmine.features.scheduling.clock import shown

    now = datetime.now(UTC)
    runs = [(moment, job) for job in timetable.jobs for moment in islice(job.times_after(now), _LISTED_RUNS)]
    runs.sort(key=lambda run: run[0].timestamp())
    if as_json:
        print_json(runs=[{"at": moment, "job": job.name, "spider": job.spider} for moment, job in runs])
        return
    lines = [(shown(moment, job), job) for moment, job in runs]
    width = max(len(when) for when, _ in lines)
    for when, job in lines:
        print(f"{when:<{width}}  {job.name} ({job.spider})")
