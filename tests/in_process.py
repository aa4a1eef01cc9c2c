"""Run `python -m MODULE ...` in this process, and put back all that a program takes for its own."""

import asyncio
import gc
import logging
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

import twisted.internet
from scrapy.resolver import dnscache
from twisted.internet.error import ConnectionLost
from twisted.logger import globalLogPublisher
from twisted.python.failure import Failure

import webmine.cli.main  # noqa: F401  (its console must not keep the width of the first command)
from tests.warm_workers import warm_workers

_PATIENCE = 600
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD, signal.SIGALRM)
_CONFIGURED_LOGGERS = ("root", "alembic", "scrapy", "twisted", "webmine")


def run_module(module, arguments, environment, folder):
    """Give what `subprocess.run` would. Only the main thread can call it, as a crawl handles signals."""
    with ExitStack() as stack:
        stdout, stderr = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(2))
        with (
            chdir(folder),
            patch.dict(os.environ, environment, clear=True),
            patch.object(sys, "argv", [module, *arguments]),
            patch.object(sys, "path", [str(folder), *sys.path]),
            _streams(stdout, stderr),
            _own_logging(),
            _own_signals(),
            _own_modules(),
            _own_garbage(),
            _own_reactor(),
            warm_workers(),
        ):
            status = _exit_status(module)
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess([module, *arguments], status, stdout.read(), stderr.read())


def _exit_status(module):
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    except Exception:
        traceback.print_exc()
        return 1
    return 0


@contextmanager
def _streams(stdout, stderr):
    """The descriptors are replaced too, for what C libraries and child processes write."""
    with ExitStack() as stack:
        nothing = stack.enter_context(open(os.devnull))
        for number, (name, file) in enumerate({"stdin": nothing, "stdout": stdout, "stderr": stderr}.items()):
            kept = os.dup(number)
            stack.callback(os.close, kept)
            stack.callback(os.dup2, kept, number)
            os.dup2(file.fileno(), number)
            errors = "backslashreplace" if name == "stderr" else "strict"
            stream = stack.enter_context(open(number, "w" if number else "r", errors=errors, closefd=False))
            stack.enter_context(patch.object(sys, name, stream))
        yield


def _configured_loggers():
    names = {*_CONFIGURED_LOGGERS, *logging.root.manager.loggerDict}
    return [logging.getLogger(name) for name in names if name.startswith(_CONFIGURED_LOGGERS)]


@contextmanager
def _own_logging():
    """Logs and warnings go to standard error, and not to pytest."""
    kept = {logger: (logger.level, logger.handlers[:], logger.filters[:]) for logger in _configured_loggers()}
    make_record, observers = logging.getLogRecordFactory(), globalLogPublisher._observers[:]
    logging.root.handlers = []
    logging.root.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings(), patch.object(sys, "unraisablehook", sys.__unraisablehook__):
            for category in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
                warnings.simplefilter("ignore", category)
            warnings.showwarning = lambda *warning: sys.stderr.write(warnings.formatwarning(*warning[:4]))
            try:
                yield
            finally:
                logging.captureWarnings(False)
    finally:
        for handler in logging.root.handlers:
            handler.close()
        for logger in _configured_loggers():
            level, logger.handlers, logger.filters = kept.get(logger, (logging.NOTSET, logger.handlers, []))
            logger.level = level
        logging.root.setLevel(logging.root.level)  # which empties every logger's cache of levels
        logging.setLogRecordFactory(make_record)
        globalLogPublisher._observers[:] = observers


@contextmanager
def _own_signals():
    def give_up(*_):
        raise KeyboardInterrupt(f"the command took over {_PATIENCE} s")

    kept = {number: signal.getsignal(number) for number in _SIGNALS}
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(_PATIENCE)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.set_wakeup_fd(-1)
        for number, handler in kept.items():
            signal.signal(number, handler)


@contextmanager
def _own_modules():
    """The settings are read anew from the environment, and the files that a test wrote are forgotten."""
    sys.modules.pop("webmine.settings", None)
    known, path = set(sys.modules), set(sys.path)
    try:
        yield
    finally:
        sys.modules.pop("webmine.settings", None)
        added = set(sys.path) - path
        for name in sys.modules.keys() - known:
            if str(Path(getattr(sys.modules[name], "__file__", None) or "").parent) in added:
                del sys.modules[name]


@contextmanager
def _own_garbage():
    """A failure that nobody waited for is logged when it is collected, which must be in this command."""
    gc.freeze()
    try:
        yield
    finally:
        gc.collect()
        gc.unfreeze()


@contextmanager
def _own_reactor():
    """A reactor runs only once, so each command installs its own. Scrapy looks it up at every use."""
    _forget_reactor()
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    try:
        yield
    finally:
        if reactor := _forget_reactor():
            if reactor.threadpool:
                reactor.threadpool.stop()
            for reader in reactor.getReaders():
                reactor.removeReader(reader)
                reader.connectionLost(Failure(ConnectionLost()))
        for task in asyncio.all_tasks(loop):
            task._log_destroy_pending = False  # a process ends without a word about them
        loop.close()
        asyncio.set_event_loop_policy(None)
        dnscache.clear()


def _forget_reactor():
    vars(twisted.internet).pop("reactor", None)
    return sys.modules.pop("twisted.internet.reactor", None)
