"""Work started from the app. Each job is a command in a process of its own."""

import logging
import os
import subprocess
import sys
import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO

from webmine.errors import InputError, StoreError
from webmine.features.housekeeping import (
    NAMING_ARGUMENTS,
    abandoned_uploads,
    delete_files,
    finish_interrupted,
    load_removals,
    needed_folders,
    uploads_in,
)
from webmine.features.jobs.plans import Plan
from webmine.features.jobs.queries import Tried, read_trial
from webmine.features.jobs.uploads import SpareUploads
from webmine.store import runs
from webmine.store.database import SQLITE_FILE, Store
from webmine.store.pages import collection_names

logger = logging.getLogger(__name__)
MAX_AT_ONCE = 3
_LINES_KEPT = 50


@dataclass
class Job:
    plan: Plan
    process: subprocess.Popen[bytes]
    uploads: set[Path]  # their folders
    spare: SpareUploads | None  # a trial's
    had_collection: bool  # so that its absence means that it was deleted
    removals: int  # in its collection, when it started
    status: int | None = None  # of the process, once it has ended
    is_cancelled: bool = False
    is_announced: bool = False  # a banner has told of its end
    messages: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_KEPT))  # from standard error
    tried: Tried | None = None

    def cancel(self) -> None:
        """Ask the job to stop and keep what it has. Asking twice ends it at once."""
        if self.status is None:
            (self.process.kill if self.is_cancelled else self.process.terminate)()
            self.is_cancelled = True


class Jobs(dict[str, Job]):
    """The jobs since the app started, by the id that their runs carry."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.RLock()
        finish_interrupted(store)
        with store.read() as connection:
            delete_files(abandoned_uploads(store, connection))

    def running(self) -> dict[str, Job]:
        return {job_id: job for job_id, job in self.copy().items() if job.status is None}

    def start(self, plan: Plan) -> str:
        """Returns the job's id. If the same plan is running, that job is the one."""
        with self._lock:
            for job_id, job in self.running().items():
                if job.plan == plan and not job.is_cancelled:
                    return job_id
            if len(self.running()) >= MAX_AT_ONCE:
                raise InputError(f"{MAX_AT_ONCE} jobs are running.", "Start this one when one has ended.")
            self._launch(job_id := uuid.uuid4().hex, plan)
        return job_id

    @contextmanager
    def uploads_back(self, job_id: str) -> Iterator[None]:
        """Put an ended trial's uploads in the store again. They stay if the block starts a job with them."""
        if not (job := self.get(job_id)) or not job.spare or job.status is None:
            yield
            return
        with self._lock:
            job.spare.restore()
            try:
                yield
            finally:
                self._release_uploads(job)

    def rename(self, old: str, new: str) -> None:
        with self._lock:
            for job in self.values():
                job.plan = job.plan.renamed(old, new)

    def catch_up(self) -> None:
        """Follow the tidying that was done since the jobs ended, here or in a terminal."""
        with self._lock, self._store.read() as connection:
            names = cache(lambda: collection_names(connection))
            for job_id in self.keys() - self.running().keys():
                job = self[job_id]
                if run := runs.find_run(connection, job_id):
                    for name, old in job.plan.arguments.items():
                        if name in NAMING_ARGUMENTS:
                            job.plan = job.plan.renamed(old, run["arguments"].get(name, old))
                    continue
                is_deleted = job.had_collection and job.plan.collection not in names()
                if is_deleted or len(load_removals(connection, job.plan.collection)) > job.removals:
                    del self[job_id]
                job.had_collection |= job.plan.collection in names()

    def _launch(self, job_id: str, plan: Plan) -> None:
        uploads = {path.parent for path in uploads_in(self._store, plan.arguments.items())}
        spare = SpareUploads(self._store, uploads) if plan.is_trial else None
        trial_folder = Path(tempfile.mkdtemp(prefix="webmine-trial-")) if plan.is_trial else None
        store = (
            {"WEBMINE_DIR": str(trial_folder), "WEBMINE_DB": ""}
            if trial_folder
            else self._store.as_environment()
        )
        log = tempfile.TemporaryFile()  # noqa: SIM115 (a pipe would break when the app is restarted)
        with self._store.write() as connection:
            process = subprocess.Popen(
                # -P: a folder named webmine in the working directory is not ours.
                [sys.executable, "-P", "-m", *plan.command(job_id)],
                env=os.environ | store,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
            exists = plan.collection in collection_names(connection)
            removals = len(load_removals(connection, plan.collection))
            self[job_id] = Job(plan, process, uploads, spare, exists, removals)
            if not plan.is_trial:
                without_secrets = {
                    name: value
                    for name, value in plan.arguments.items()
                    if name in NAMING_ARGUMENTS or uploads_in(self._store, [(name, value)])
                }
                runs.reserve_run(connection, plan.spider, without_secrets, job_id, process.pid)
        threading.Thread(target=self._follow, args=(job_id, log, trial_folder), daemon=True).start()

    def _follow(self, job_id: str, log: IO[bytes], trial_folder: Path | None) -> None:
        job = self[job_id]
        status = job.process.wait()
        with log:
            log.seek(0)
            job.messages.extend(filter(None, (line.decode(errors="replace").strip() for line in log)))
        if status and job.messages and not job.is_cancelled:
            logger.warning("%s failed: %s", job.plan.title, job.messages[-1])  # with the advice on settings
        try:
            if trial_folder:
                with Store(trial_folder, f"sqlite:///{trial_folder / SQLITE_FILE}") as own:
                    job.tried = read_trial(own)
            else:
                self._settle(job_id)
        except StoreError as error:
            job.messages.append(error.message)
        with self._lock:
            if trial_folder:
                delete_files([trial_folder])
                self._release_uploads(job)
            job.status = status

    def _settle(self, job_id: str) -> None:
        with self._store.write() as connection:
            runs.drop_reservation(connection, job_id)
            has_run = runs.find_run(connection, job_id) is not None
        for other in self.copy().values():
            other.had_collection |= has_run and other.plan.collection == self[job_id].plan.collection
        finish_interrupted(self._store)

    def _release_uploads(self, job: Job) -> None:
        """Delete those that no run names and no other job reads."""
        unread = job.uploads.difference(*(one.uploads for one in self.running().values() if one is not job))
        with suppress(StoreError), self._store.read() as connection:
            delete_files(list(unread - needed_folders(self._store, connection)))
