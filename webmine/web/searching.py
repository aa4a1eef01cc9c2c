"""Searches started from the app. Each is a crawl in a process of its own, watched through its run."""

import os
import subprocess
import sys
import threading
import uuid
from collections import deque
from dataclasses import dataclass, field

from webmine.errors import InputError
from webmine.store.database import Store

MAX_AT_ONCE = 3


@dataclass
class Job:
    keyword: str
    collection: str
    status: int | None = None  # of the process, once it has ended
    last_words: deque[str] = field(default_factory=lambda: deque(maxlen=1))  # for one that made no run


class Searches:
    def __init__(self, store: Store) -> None:
        self.jobs: dict[str, Job] = {}
        self._store = store
        self._lock = threading.Lock()

    def start(self, keyword: str, collection: str, **options: str) -> str:
        """Returns the job's id, which its run will carry. Empty options keep their defaults."""
        job_id, job = uuid.uuid4().hex, Job(keyword, collection)
        arguments = {"keyword": keyword, "collection": collection, "_job": job_id, **options}
        # -P: a folder named webmine in the working directory is not ours.
        command = [sys.executable, "-P", "-m", "webmine", "crawl", "search"]
        command += [word for name, value in arguments.items() if value for word in ("-a", f"{name}={value}")]
        store = {
            "WEBMINE_DIR": str(self._store.directory),
            "WEBMINE_DB": self._store.url.render_as_string(hide_password=False),
        }
        with self._lock:
            if sum(other.status is None for other in self.jobs.values()) >= MAX_AT_ONCE:
                raise InputError(f"{MAX_AT_ONCE} searches are running. Start this one when one has ended.")
            process = subprocess.Popen(
                command,
                env=os.environ | store,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
            )
            self.jobs[job_id] = job
        threading.Thread(target=_follow, args=(process, job), daemon=True).start()
        return job_id


def _follow(process: subprocess.Popen[str], job: Job) -> None:
    with process:
        job.last_words.extend(filter(str.strip, process.stderr or ()))
    job.status = process.returncode
