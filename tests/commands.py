"""Run webmine as a user does: by its command line, on a store of its own."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
# Loopback servers need no courtesy; tests of politeness set their own values.
NO_DELAY = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": 0}


class Webmine:
    """`start...` gives a process. With `in_process`, the methods that wait for the end start none."""

    in_process = False  # as benchmarks need it; conftest.py turns it on for the tests

    def __init__(self, directory, **environment):
        self.directory = Path(directory)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("WEBMINE_")}
        self.environment = {**inherited, "WEBMINE_DIR": str(directory), "COLUMNS": "200"}
        self.environment |= {name: os.environ.get(name, "") for name in ("WEBMINE_MODEL", "WEBMINE_RERANKER")}
        self.environment |= environment

    def run(self, *arguments, check=True):
        """The `webmine` command. The result's stdout holds standard output only."""
        return self._run("webmine", arguments, check)

    def scrapy(self, *arguments, check=True):
        return self._run("scrapy", arguments, check)

    def start_scrapy(self, *arguments):
        return self._start("scrapy", arguments)

    def start(self, *arguments):
        return self._start("webmine", arguments)

    def crawl(self, spider, settings=None, check=True, **arguments):
        return self._run("scrapy", crawl_words(spider, settings, **arguments), check)

    def start_crawl(self, spider, settings=None, **arguments):
        return self._start("scrapy", crawl_words(spider, settings, **arguments))

    def export(self, table, collection=None):
        target = self.directory / f"{table}.jsonl"
        self.run("export", table, "-o", target, *(["--collection", collection] if collection else []))
        return [json.loads(line) for line in target.read_text().split("\n") if line]

    def _start(self, module, arguments):
        return subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=PROJECT,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def _run(self, module, arguments, check):
        if self._can_share_process() and "shell" not in arguments[:1]:  # which never stops its reactor
            from tests.in_process import run_module

            done = run_module(module, list(map(str, arguments)), self.environment, PROJECT)
        else:
            done = _finish(self._start(module, arguments))
        if check:
            assert done.returncode == 0, done.stdout + done.stderr
        return done

    def _can_share_process(self):
        """Python and libraries read their own variables, such as PYTHONPATH, only as a process starts."""
        changed = {name for name, value in self.environment.items() if os.environ.get(name) != value}
        return (
            self.in_process
            and threading.current_thread() is threading.main_thread()
            and all(name.startswith(("WEBMINE_", "COLUMNS", "PYTEST_")) for name in changed)
        )


def crawl_words(spider, settings=None, **arguments):
    words = ["crawl", spider]
    for flag, values in (("-a", arguments), ("-s", {**NO_DELAY, **(settings or {})})):
        for name, value in values.items():
            words += [flag, f"{name}={value}"]
    return words


def _finish(process):
    try:
        stdout, stderr = process.communicate(timeout=600)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
