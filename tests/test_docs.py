"""The docs name all that a user can type, and their examples run."""

import re
from dataclasses import fields

import pytest
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader
from typer.main import get_command

from tests.commands import PROJECT
from webmine import api, settings
from webmine.cli.main import app
from webmine.outcomes import Outcome

PAGES = {path: path.read_text() for path in [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]}
DOCS = "\n".join(PAGES.values())


def commands(group, prefix="webmine"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def test_every_command_and_option_is_documented():
    for name, command in commands(get_command(app)):
        assert name in DOCS or f"`{name.rpartition(' ')[2]}" in DOCS, name
        for option in command.params:
            if option.param_type_name == "option":
                assert any(spelling in DOCS for spelling in option.opts), (name, option.opts)


def test_every_argument_setting_and_outcome_is_documented():
    loader = SpiderLoader(Settings({"SPIDER_MODULES": settings.SPIDER_MODULES}))
    names = [field.name for spider in loader.list() for field in fields(loader.load(spider).arguments_class)]
    names += [name for name in vars(settings) if name.startswith("WEBMINE_")] + list(Outcome)
    assert [name for name in names if f"`{name}" not in DOCS] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page])
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_architecture_page_names_every_package():
    described = PAGES[PROJECT / "docs" / "architecture.md"]
    folders = [path.parent.name for path in (PROJECT / "webmine").glob("*/**/__init__.py")]
    assert [folder for folder in folders if f"{folder}/" not in described] == []


def test_the_python_page_names_the_whole_api_and_its_examples_run(tmp_path, monkeypatch, capsys):
    text = PAGES[PROJECT / "docs" / "python.md"]
    assert [name for name in api.__all__ if f"`{name}" not in text] == []
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    subjects = ["Bees make honey from the nectar of flowers.", "Judges hear appeals in the high court."]
    for number in range(12):
        (tmp_path / "notes" / f"{number}.txt").write_text(subjects[number % 2] + " More." * number)

    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), {})

    assert "Honey 6" in capsys.readouterr().out
    assert (tmp_path / "honey.xlsx").exists()
