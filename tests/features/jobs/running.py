"""Starting the app's jobs, and seeing them to their end."""

import os
import subprocess
import threading
from types import SimpleNamespace

from tests.commands import PROJECT
from tests.in_process import run_module
from tests.spiders.helpers import wait_until
from tests.web.visiting import FROM_OUR_PAGE


class HeldProcess:
    """Stands in for a job's process. Its command waits until the test runs it, in this process."""

    pid = os.getpid()

    def __init__(self, words, env, stderr, **_):
        self._words, self._environment, self._log = words[words.index("-m") + 1 :], env, stderr
        self._status, self._has_ended = None, threading.Event()

    def run(self):
        if not self._has_ended.is_set():
            done = run_module(self._words[0], self._words[1:], self._environment, PROJECT)
            self._log.write(done.stderr.encode())
            self._status = done.returncode
            self._has_ended.set()

    def wait(self):
        self._has_ended.wait()
        return self._status


HOLDING = SimpleNamespace(Popen=HeldProcess, DEVNULL=subprocess.DEVNULL)


def start(client, address, **form):
    """The address of the job that a form starts."""
    return client.post(address, data=form, headers=FROM_OUR_PAGE).location


def finish(app):
    jobs = app.extensions["jobs"]
    for job in jobs.running().values():
        if isinstance(job.process, HeldProcess):
            job.process.run()
    wait_until(lambda: not jobs.running())


def ended(client, job):
    """The page that a job leads to in the end."""
    finish(client.application)
    return client.get(job, follow_redirects=True)
