"""Page readers that are forked from a server which has read a page already, and so start at once."""

import multiprocessing
import os
from contextlib import chdir, contextmanager
from functools import cache
from multiprocessing import forkserver
from multiprocessing.context import ForkServerProcess
from multiprocessing.reduction import DupFd
from unittest.mock import patch

from tests.commands import PROJECT


@cache
def _start_server():
    """From another folder, it would not find the tests."""
    with chdir(PROJECT):
        forkserver.ensure_running()


class _WarmProcess(ForkServerProcess):
    """Like a spawned process, it has the environment and the output of the one that starts it."""

    def start(self):
        _start_server()
        super().start()

    def __getstate__(self):
        return {**vars(self), "environment": dict(os.environ), "outputs": {1: DupFd(1), 2: DupFd(2)}}

    def run(self):
        os.environ.clear()
        os.environ.update(self.environment)
        for number, output in self.outputs.items():
            os.dup2(output.detach(), number)
        super().run()


@contextmanager
def warm_workers():
    multiprocessing.set_forkserver_preload([__name__, "tests.warming"])
    with patch.object(multiprocessing.get_context("spawn"), "Process", _WarmProcess):
        yield
