"""The docs name all that a user can type, name nothing that does not exist, and their examples run."""

import doctest
import re
import shlex
from importlib import import_module

import pytest
from typer.main import get_command

from tests.commands import PROJECT
from tests.releases.interface import commands, spider_arguments
from tests.spiders.helpers import article
from webmine import api, settings
from webmine.cli.main import app
from webmine.outcomes import Outcome

PAGES = {path.name: path.read_text() for path in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]}
DOCS = "\n".join(PAGES.values())
COMMANDS = dict(commands(get_command(app)))
SOURCES = {
    path: path.read_text()
    for top in ("webmine", "spiders", "pipelines")
    for path in sorted((PROJECT / top).rglob("*.py"))
}


def names(word, text):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text)


def code_in(text):
    """Each line of a code block, and each span in backticks."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", text, re.S | re.M)
    prose = re.sub(r"^```.*?^```", "", text, flags=re.S | re.M)
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    return [*lines, *re.findall(r"^ {4}(.*)", prose, re.M), *re.findall(r"`([^`]+)`", prose)]


def command_lines(text):
    for line in code_in(text):
        if re.match(r"(webmine|scrapy crawl) [a-z]", line):
            yield shlex.split(line, comments=True)


def flags_of(command):
    options = [option for option in command.params if option.param_type_name == "option"]
    return [option.opts + option.secondary_opts for option in options]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_documented_on_a_page_with_its_options(name):
    group, _, last = name.rpartition(" ")
    about = [
        text
        for text in PAGES.values()
        if names(name, text) or (group != "webmine" and names(group, text) and f"`{last}" in text)
    ]
    assert about
    code = "\n".join(code_in("\n".join(about)))
    own = [flags for flags in flags_of(COMMANDS[name]) if "--collection" not in flags]
    assert [flags for flags in own if not any(names(flag, code) for flag in flags)] == []


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_shown_exist_with_their_flags_and_arguments(page):
    spiders = spider_arguments()
    for words in command_lines(PAGES[page]):
        if words[1] == "crawl":
            given = re.findall(r"-a (\w+)=", " ".join(words))
            if len(words) > 2 and words[2] in spiders:
                assert set(given) <= set(spiders[words[2]]), words
            continue
        known = [name for name in COMMANDS if all(map(str.__eq__, name.split(), words))]
        assert known, words
        accepted = {"--help"}.union(*(flags for name in known for flags in flags_of(COMMANDS[name])))
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) <= accepted, words


def test_every_argument_and_outcome_is_documented():
    words = {*Outcome}.union(*spider_arguments().values())
    assert [word for word in words if not re.search(rf"`{word}[`=]", DOCS)] == []


def test_the_settings_page_has_every_setting_and_no_page_has_an_unknown_one():
    source = "\n".join(SOURCES.values())
    in_code = {name for name in vars(settings) if name.startswith("WEBMINE_")}
    in_code |= set(re.findall(r'"(WEBMINE_[A-Z_]+[A-Z])"', source))
    assert [name for name in in_code if f"`{name}`" not in PAGES["settings.md"]] == []
    in_docs = set(re.findall(r"WEBMINE_[A-Z_]+[A-Z]", DOCS))
    assert [name for name in in_docs if name not in source and not name.endswith(("_URL", "_KEY"))] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    folder = PROJECT if (PROJECT / page).exists() else PROJECT / "docs"
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = folder / (file or page)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], file


def test_the_architecture_page_names_every_package():
    folders = [path.parent.name for path in (PROJECT / "webmine").glob("*/**/__init__.py")]
    assert [folder for folder in folders if f"{folder}/" not in PAGES["architecture.md"]] == []


@pytest.mark.parametrize(
    "path", [path for path, text in SOURCES.items() if ">>> " in text], ids=lambda path: path.stem
)
def test_the_examples_in_docstrings_run(path):
    parts = [part for part in path.relative_to(PROJECT).with_suffix("").parts if part != "webmine"]
    failed, attempted = doctest.testmod(import_module(".".join(["webmine", *parts])))
    assert attempted and not failed


def test_the_python_page_names_the_whole_api_and_its_examples_run(tmp_path, monkeypatch, capsys, serve):
    text = PAGES["python.md"].replace("https://example.org/docs/", serve({"/": article(0)}).url)
    assert [name for name in api.__all__ if not re.search(rf"`{name}[`(]", text)] == []
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    subjects = ["Bees make honey from the nectar of flowers.", "Judges hear appeals in the high court."]
    for number in range(12):
        (tmp_path / "notes" / f"{number}.txt").write_text(subjects[number % 2] + " More." * number)

    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), {})

    printed = capsys.readouterr().out
    assert "Honey 6" in printed and "finished docs {'ok': 1}" in printed
    assert (tmp_path / "honey.xlsx").exists()
