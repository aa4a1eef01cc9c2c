"""Every command that prints a table has --json."""

import ast
import inspect
import json
from datetime import date
from pathlib import Path

import pytest
from typer.main import get_command

from tests.commands import NO_DELAY
from tests.features.categories.subjects import text
from tests.releases.interface import commands
from tests.spiders.helpers import article
from tests.stored import add_pages
from webmine.cli.main import app
from webmine.pages.document import Document

COMMANDS = dict(commands(get_command(app)))
WITH_JSON = {name for name, one in COMMANDS.items() if any("--json" in option.opts for option in one.params)}
TRIALS = {  # in an order that works, each with a key that it gives
    "collection list": "collections",
    "find orbit --save space -n 1": "url",
    "set list": "sets",
    "recommend orbit": "pages",
    "evaluate": "measures",
    "cluster -k 2": "categories",
    "classify": "filed",
    "taxonomy list": "taxonomies",
    "taxonomy show": "categories",
    "taxonomy show 1": "pages",
    "trends": "series",
    "correlate site": "links",
    "cases": "leading",
    "cases http://0.test/0": "cites",
    "extract {0}/page.html": "text",
    "filter {0}/page.html --unlike bees --explain": "segments",
    "schedule {0}/jobs.toml --next": "runs",
}


def makes_a_table(callback):
    """Whether it, or a function of its feature's terminal that it names, makes one of Rich's."""
    own = Path(inspect.getfile(callback))
    trees = [ast.parse(path.read_text()) for path in (own, own.with_name("terminal.py")) if path.exists()]
    bodies = {node.name: node for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef)}
    named, waiting = set(), [callback.__name__]
    while waiting:
        nodes = ast.walk(bodies.pop(waiting.pop(), ast.Pass()))
        waiting += (found := {getattr(node, "id", getattr(node, "attr", "")) for node in nodes} - named)
        named |= found
    return bool(named & {"Table", "make_table"})


def test_every_command_with_a_table_has_the_option_and_a_trial():
    with_tables = {name for name, one in COMMANDS.items() if makes_a_table(inspect.unwrap(one.callback))}
    assert "webmine trends" in with_tables and with_tables - WITH_JSON == set()
    assert [
        name for name in WITH_JSON if not any(f"webmine {words}".startswith(name) for words in TRIALS)
    ] == []


def test_each_prints_nothing_but_json(webmine, store, tmp_path):
    judgment = {"petitioner": "Ram", "respondent": "State", "bench": ["RAY, A.N."]}
    pages = {
        f"http://{n % 2}.test/{n}": Document(
            text(["space", "sport"][n % 2], n), "T", date(2020, n + 1, 1), fields=judgment
        )
        for n in range(12)
    }
    add_pages(store, "c", pages)
    (tmp_path / "page.html").write_text(article("bees"))
    (tmp_path / "jobs.toml").write_text(
        '[jobs.a]\ncron = "@daily"\nspider = "site"\narguments.url = "http://a.test"'
    )
    for words, key in TRIALS.items():
        printed = webmine.run(*words.format(tmp_path).split(), "--json").stdout
        assert key in json.loads(printed, parse_constant=pytest.fail), words


def test_a_crawl_ends_with_its_outcomes(webmine, answer):
    settings = [word for pair in NO_DELAY.items() for word in ("-s", "{}={}".format(*pair))]
    site = answer({"/": article("front", ["/lost"])})
    done = webmine.run("crawl", "site", "-a", f"url={site.url}", "-a", "cluster=no", *settings, "--json")
    counts = {"ok": 1, "HTTP 404": 1}
    assert json.loads(done.stdout) == {
        "status": "finished",
        "collection": "site",
        "counts": counts,
        "error": None,
    }
