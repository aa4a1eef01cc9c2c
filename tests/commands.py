"""Run webmine as a user does: in a process of its own, on a store of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
# Loopback servers need no courtesy; tests of politeness set their own values.
NO_DELAY = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": 0}


class Webmine:
    def __init__(self, directory, **environment):
        self.directory = Path(directory)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("WEBMINE_")}
        self.environment = {**inherited, "WEBMINE_DIR": str(directory), "COLUMNS": "200"}
        self.environment |= {"WEBMINE_MODEL": os.environ.get("WEBMINE_MODEL", ""), **environment}

    def run(self, *arguments, check=True):
        """The `webmine` command. The result's stdout holds standard output only."""
        return self._finish(self.start(*arguments), check)

    def scrapy(self, *arguments, check=True):
        return self._finish(self._start("scrapy", arguments), check)

    def start_scrapy(self, *arguments):
        return self._start("scrapy", arguments)

    def start(self, *arguments):
        return self._start("webmine", arguments)

    def crawl(self, spider, settings=None, check=True, **arguments):
        return self._finish(self.start_crawl(spider, settings, **arguments), check)

    def start_crawl(self, spider, settings=None, **arguments):
        words = ["crawl", spider]
        for flag, values in (("-a", arguments), ("-s", {**NO_DELAY, **(settings or {})})):
            for name, value in values.items():
                words += [flag, f"{name}={value}"]
        return self._start("scrapy", words)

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

    def _finish(self, process, check):
        try:
            stdout, stderr = process.communicate(timeout=600)
        finally:
            process.kill()
        if check:
            assert process.returncode == 0, stdout + stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
