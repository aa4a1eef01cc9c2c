"""Real Scrapyd nodes, started as an operator starts them."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import requests

from tests.postgres import free_port
from tests.spiders.helpers import wait_until
from webmine.features.scheduling.nodes import find_credentials


class RunningNode:
    def __init__(self, webmine):
        self._webmine = webmine
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = webmine.directory / f"node-{self.port}"
        self._log = webmine.directory / f"node-{self.port}.log"

    def __enter__(self):
        self._webmine.directory.mkdir(parents=True, exist_ok=True)
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "webmine", "node", "--port", str(self.port)],
                env=self._webmine.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def __exit__(self, *exception):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)  # its jobs too
        self._process.wait()

    def wait_until_ready(self):
        wait_until(lambda: "Scrapyd 1" in self.log() or self._process.poll() is not None)
        assert self._process.poll() is None, self.log()
        wait_until(self._answers)

    def log(self):
        return self._log.read_text()

    def ask(self, service, **form):
        credentials = find_credentials(self._webmine.directory)
        method = "POST" if form else "GET"
        auth = (credentials.user, credentials.password)
        return requests.request(method, f"{self.url}/{service}.json", data=form, auth=auth, timeout=60).json()

    def is_idle(self):
        status = self.ask("daemonstatus")
        return not status["pending"] and not status["running"]

    def _answers(self):
        with suppress(requests.ConnectionError):
            return self.ask("daemonstatus")["status"] == "ok"
