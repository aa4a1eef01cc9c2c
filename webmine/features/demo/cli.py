"""`webmine demo`: a small syllabus, answered from the manual that comes with Python. It needs no network."""

import re
import subprocess
import sys
from html import escape
from pathlib import Path

import typer

from webmine.toolkit.commands import console

commands = typer.Typer()
SYLLABUS = """\
Unit 1: Control flow (4 hours)
1.1 Boolean operations
1.2 Raising exceptions

Unit 2: Functions (3 hours)
2.1 Lambda expressions
2.2 Global variables

Unit 3: Data (5 hours)
3.1 String formatting
3.2 Dictionaries
3.3 Neural networks
"""
# Topics of help(), without the chapters that only repeat others.
_TOPICS = (
    *("assert", "assignment", "augassign", "binary", "bitwise", "booleans", "break", "calls", "class"),
    *("comparisons", "context-managers", "continue", "del", "dict", "exceptions", "floating", "for"),
    *("formatstrings", "function", "global", "identifiers", "if", "import", "integers", "lambda", "lists"),
    *("naming", "nonlocal", "objects", "pass", "power", "raise", "return", "slicings", "strings", "truth"),
    *("try", "typesmapping", "while", "with", "yield"),
)
_SOURCE, _COLLECTION = "manual", "demo"
_HEADING = re.compile(r"(.+)\n[*=~-]{3,}")
_EMPHASIS = re.compile(r"(?<!\S)(\*\*?)(\w[\w\s-]*)\1")


@commands.command()
def demo() -> None:
    """Turn a small syllabus into reading lists and a handout, from Python's own manual."""
    from webmine.features.reading_lists import write_handout
    from webmine.features.transfer import import_paths
    from webmine.store.database import Collection, Store

    with Store() as store:
        folder = store.directory.resolve() / "demo"  # kept, so that the lists' links open afterwards
        pages = _write_manual(folder / _SOURCE)
        console.print(f"1. Importing {len(pages)} pages of Python's language reference", style="bold")
        import_paths(Collection(store, _SOURCE), pages)

        console.print(
            "\n2. Searching them for this syllabus. They do not cover its last topic.", style="bold"
        )
        console.print(f"\n{SYLLABUS}")
        (folder / "syllabus.txt").write_text(SYLLABUS, encoding="utf-8")
        _search(folder / "syllabus.txt")

        write_handout(Collection(store, _COLLECTION), folder / "handout.html", "Programming in Python")
        console.print(f"Handout: {folder / 'handout.html'}", soft_wrap=True)
    program = f"{sys.executable} -m webmine" if sys.argv[0].endswith(".py") else sys.argv[0]
    console.print(f"\n3. Open either, or correct the lists in the app: {program} serve", soft_wrap=True)


def _write_manual(folder: Path) -> list[Path]:
    from pydoc_data.topics import topics

    folder.mkdir(parents=True, exist_ok=True)
    pages = {folder / f"{name}.html": topics[name] for name in _TOPICS if name in topics}
    for path, text in pages.items():
        path.write_text(_as_html(text), encoding="utf-8")
    return list(pages)


def _as_html(text: str) -> str:
    """A help topic as a page. Its headings are underlined, and its code and tables are not wrapped."""
    title = text.partition("\n")[0]
    parts: list[str] = []
    for block in re.split(r"\n{2,}", text.strip()):
        if heading := _HEADING.fullmatch(block):
            name, anchor = escape(heading[1]), re.sub(r"\W+", "-", heading[1].lower()).strip("-")
            parts.append(f'<h2 id="{anchor}">{name}</h2>' if parts else f"<h1>{name}</h1>")
        elif block.startswith(("   ", "+-")):
            parts.append(f"<pre>{escape(block)}</pre>")
        else:
            parts.append("<p>" + _EMPHASIS.sub(r"<em>\2</em>", escape(block)) + "</p>")
    return "\n".join(
        [
            f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>',
            "<style>main { max-width: 44rem; margin: 2rem auto; font: 17px/1.5 sans-serif }</style>",
            "<main>",
            *parts,
            "</main>",
        ]
    )


def _search(syllabus: Path) -> None:
    arguments = {"keywords": syllabus, "source": _SOURCE, "results": 6, "collection": _COLLECTION}
    options = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    if status := subprocess.call([sys.executable, "-m", "webmine", "crawl", "search", *options]):
        raise typer.Exit(status)
