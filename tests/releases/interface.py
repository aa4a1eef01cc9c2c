"""Lists all that a user's program can depend on, one fact a line.

At a release, run `python -m tests.releases.interface`, and add what the docs show to interface.txt.
"""

import csv
import inspect
import tempfile
from pathlib import Path

from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader
from typer.main import get_command

from tests.releases.stores import restore
from webmine import api, settings
from webmine.cli.main import app
from webmine.outcomes import Outcome
from webmine.web.app import create_app

DOCUMENTED_ROUTES = ("/", "/changes.atom")
BY_NAME_ONLY = ("Criteria", "Recipe")
_TABLES_OF_NOTES = "pages records runs fetches passages citations changes versions items item_changes"
TABLES = {"results": "lists"} | dict.fromkeys(_TABLES_OF_NOTES.split(), "notes")


def commands(group, prefix="webmine"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def spider_arguments():
    loader = SpiderLoader(Settings({"SPIDER_MODULES": settings.SPIDER_MODULES}))
    return {name: list(loader.load(name).arguments_class.model_fields) for name in loader.list()}


def _command_facts():
    for name, command in commands(get_command(app)):
        yield f"command {name}"
        for option in command.params:
            if option.param_type_name == "option":
                yield from (f"flag {name} {flag}" for flag in option.opts + option.secondary_opts)


def _api_facts():
    for name in api.__all__:
        yield f"api {name}"
        member = getattr(api, name)
        if inspect.isclass(member) and issubclass(member, Exception):
            continue
        for position, parameter in enumerate(inspect.signature(member).parameters.values()):
            yield f"api {name} takes {parameter.name}"
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD and name not in BY_NAME_ONLY:
                yield f"api {name} takes {parameter.name} at {position}"
            if parameter.default is not parameter.empty:
                yield f"api {name} does without {parameter.name}"


def _store_facts(folder):
    restore("0002", folder)
    with api.Store(folder) as store:
        for rule in create_app(store).url_map.iter_rules():
            if rule.rule in DOCUMENTED_ROUTES and "GET" in rule.methods:
                yield f"route GET {rule.rule}"
        for table, collection in TABLES.items():
            api.export_table(store, collection, table, folder / "table.csv")
            header = next(csv.reader((folder / "table.csv").read_text().splitlines()))
            yield from (f"column {table} {name} at {position}" for position, name in enumerate(header))


def _crawl_facts():
    for spider, names in spider_arguments().items():
        yield from (f"argument {spider} {name}" for name in names)
    yield from (f"outcome {outcome}" for outcome in Outcome)
    yield from (f"setting {name}" for name in vars(settings) if name.startswith("WEBMINE_"))
    yield from (f"pipeline {path} at {priority}" for path, priority in settings.ITEM_PIPELINES.items())


def interface_facts():
    with tempfile.TemporaryDirectory() as folder:
        return {*_command_facts(), *_api_facts(), *_store_facts(Path(folder)), *_crawl_facts()}


if __name__ == "__main__":
    print("\n".join(sorted(interface_facts())))
