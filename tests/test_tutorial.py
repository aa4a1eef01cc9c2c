"""The tutorial's commands run as they are written, and print what it shows."""

import re
import shlex
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from tests.commands import PROJECT, Webmine
from tests.in_process import run_module
from webmine import api

pytestmark = pytest.mark.slow
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (PROJECT / "docs/tutorial.md").read_text(), re.S)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tutorial")


@pytest.fixture(scope="module")
def port(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder / "webmine-data/demo/manual")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture(scope="module")
def printed(folder, port):
    """What each block of commands printed, by the block's place on the page."""
    environment = Webmine(folder / "webmine-data", WEBMINE_MODEL="").environment

    def run(line):
        words = shlex.split(line.replace("$PWD", str(folder)).replace(":8000", f":{port}"))
        done = run_module(words[0], words[1:], environment, folder)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    commands = {place: text.splitlines() for place, (kind, text) in enumerate(BLOCKS) if kind == "sh"}
    return {place: "".join(map(run, lines)) for place, lines in commands.items()}


def test_each_output_that_is_shown_is_printed(printed):
    shown = {place: text for place, (kind, text) in enumerate(BLOCKS) if kind == "text"}
    assert shown
    for place, text in shown.items():
        lines = [" ".join(line.split()) for line in printed[place - 1].splitlines()]
        assert set(text.splitlines()) <= set(lines)


def test_the_edits_and_files_are_there_afterwards(printed, folder):
    assert (folder / "reading.docx").exists() and (folder / "pages.xlsx").exists()
    with api.Store(folder / "webmine-data") as store:
        assert "Names and scopes" in set(api.read_table(store, "reference", "pages")["category"])


def test_the_demo_answers_its_syllabus_with_links_that_open_afterwards(printed, folder):
    assert all(word in printed[0] for word in ("Unit 2: Functions", "Report:", "Handout:", "serve"))
    assert "Silhouette" not in printed[0]
    with api.Store(folder / "webmine-data") as store:
        high = api.read_table(store, "demo", "results").query("tier == 'high'")
    pages = {(row.keyword, row.url.rpartition("/")[2]) for row in high.itertuples()}
    assert {("Boolean operations", "booleans.html"), ("Lambda expressions", "lambda.html")} <= pages
    assert "Neural networks" not in dict(pages)
    assert all(Path(url2pathname(urlsplit(url).path)).exists() for url in high["url"])
