"""The CPU of a six-page crawl into a new store, with default settings, beside a bare Scrapy spider's."""

import argparse
import ctypes
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import median

from benchmarks.crawling import compile_checkout
from tests.commands import PROJECT, Webmine
from tests.servers import Server
from tests.spiders.helpers import article

PAGES = 6
PEER = Path(__file__).with_name("bare_spider.py")
_ADOPT_ORPHANS = 36  # Linux's PR_SET_CHILD_SUBREAPER


def cpu_seconds(command: list[str]) -> float:
    """Of a command and of every process that it starts, also those that outlive it."""
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1)
    before = os.times()
    with tempfile.TemporaryDirectory() as folder:
        environment = Webmine(folder).environment | {"SCRAPY_SETTINGS_MODULE": "webmine.settings"}
        is_ours = "runspider" not in command
        done = subprocess.run(
            [sys.executable, "-m", *command],
            cwd=folder,
            env=environment if is_ours else None,
            capture_output=True,
            text=True,
            check=False,
        )
    if done.returncode or (is_ours and "Report: " not in done.stdout):
        raise SystemExit(done.stderr)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    compile_checkout(PROJECT)
    paths = [f"/{number}" for number in range(PAGES)]
    with Server({path: article(path, paths[1:]) for path in paths}) as server:
        start = ["-a", f"url={server.url}/0"]
        commands = {
            "bare spider": ["scrapy", "runspider", str(PEER), "-O", "pages.jsonl", *start],
            "scrapy crawl site": ["scrapy", "crawl", "site", *start],
            "webmine crawl site": ["webmine", "crawl", "site", *start],
        }
        spent = defaultdict(list)
        for _ in range(runs):
            for name, command in commands.items():
                spent[name].append(cpu_seconds(command))
    usual = {name: median(seconds) for name, seconds in spent.items()}
    for name, seconds in usual.items():
        print(f"{name:<19} {seconds:.2f} CPU s, {seconds / usual['bare spider']:.2f} times")


if __name__ == "__main__":
    main()
