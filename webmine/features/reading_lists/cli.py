"""webmine tier, handout, keyword and recommend"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.padding import Padding
from rich.table import Table

from webmine.errors import InputError
from webmine.features import reading_lists as feature
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import CollectionOption, console, open_collection, open_store

keywords = typer.Typer(help="Show or remove keywords, or check how a syllabus is read.", no_args_is_help=True)

commands = typer.Typer()
commands.add_typer(keywords, name="keyword")


@commands.command()
def tier(
    url: Annotated[str, typer.Argument(help="A result or any stored page; with #anchor, a section.")],
    keyword: Annotated[str, typer.Option("--keyword", "-k", help="The keyword whose list it is for.")],
    to: Annotated[str, typer.Option("--to", help="high, average, low, hidden, or auto to take it back.")],
    collection: CollectionOption = None,
) -> None:
    """Pin a page or a section in a tier, or hide it. Your choice outlasts new searches."""
    with open_collection(collection) as opened:
        console.print(printable(feature.set_tier(opened, keyword, url, to.lower())), soft_wrap=True)


@commands.command()
def handout(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .html, .md, .docx, .bib or .ris file.")],
    collection: CollectionOption = None,
    title: Annotated[str | None, typer.Option(help="The heading of the first page.")] = None,
) -> None:
    """Write the units, the topics and their high pages as a document to hand out."""
    with open_collection(collection) as opened:
        written = feature.write_handout(opened, output, title)
        with opened.read() as connection:
            unsearched = feature.describe_unsearched(connection, opened.name)
    console.print(f"Wrote {written.summary} to {output}.", soft_wrap=True)
    if written.lacking:
        console.print(f"No good page was found for: {'; '.join(written.lacking)}.", soft_wrap=True)
    if unsearched:
        console.print(f"The handout is not complete. {unsearched}", soft_wrap=True)


@keywords.command("list")
def list_keywords(
    keyword: Annotated[str | None, typer.Argument(help="Show all of this keyword's results.")] = None,
    collection: CollectionOption = None,
) -> None:
    """Print the reading lists."""
    with open_collection(collection) as opened, opened.read() as connection:
        lists = feature.reading_lists(
            connection, opened.name, keyword and feature.searched_key(connection, opened.name, keyword)
        )
        unsearched = "" if keyword else feature.describe_unsearched(connection, opened.name)
    if not lists:
        console.print(f"No keyword has been searched in {opened.name!r}.")
    for part in feature.render_reading_lists(lists, most=len(lists)):
        console.print(part, soft_wrap=True)
    if unsearched:
        console.print(printable(unsearched), soft_wrap=True)


@keywords.command()
def remove(
    keywords: Annotated[list[str], typer.Argument(help="Put a keyword of several words in quotes.")],
    collection: CollectionOption = None,
) -> None:
    """Remove keywords with their reading lists. The pages stay in the collection."""
    with open_collection(collection) as opened:
        feature.remove_keywords(opened, keywords)
    console.print(f"Removed {counted(len(keywords), 'keyword')} from {opened.name!r}.")


@keywords.command()
def check(file: Annotated[Path, typer.Argument(help="A syllabus or a list of keywords.")]) -> None:
    """Print how a file is understood, without searching."""
    console.print(feature.describe_syllabus(feature.read_syllabus(file), in_full=True), soft_wrap=True)


@commands.command()
def recommend(
    query: Annotated[list[str] | None, typer.Argument(help="What you want to read about.")] = None,
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", help="Look only here, instead of in all.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="Pages to show.")] = 10,
    profile: Annotated[
        Path | None, typer.Option(help="A filter profile to rank by. Without a query, its likes are one.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object, with pages and sites.")] = False,
) -> None:
    """The best stored pages for a query, and the sites that most often rank high."""
    from webmine.store.pages import choose_collection, collection_sizes
    from webmine.store.profiles import find_profile

    if not query and not profile:
        raise InputError("Say what you want to read about, or give --profile FILE.")
    chosen = find_profile(profile) if profile else None
    with open_store() as store:
        with store.read() as connection:
            if collection or not collection_sizes(connection):
                choose_collection(connection, collection)  # explains an unknown name or an empty store
        found = feature.recommend(store, collection, " ".join(query or ()), limit, chosen)
    for note in found.notes:
        print(note, file=sys.stderr)
    if as_json:
        pages, sites = [asdict(page) for page in found.pages], [site._asdict() for site in found.sites]
        print(json.dumps({"pages": pages, "sites": sites}, default=str))
        return
    if not found.pages:
        console.print("No stored page matches. Search for it first: webmine crawl search -a keyword=...")
    for place, page in enumerate(found.pages, 1):
        console.print(f"{place:>2}. {printable(page.title) or 'Untitled'}", style="bold")
        console.print(f"    {printable(page.url)}", soft_wrap=True)
        console.print(Padding(printable(page.reason), (0, 0, 1, 4), expand=False), style="dim")
    if found.sites:
        table = Table("Sites that most often rank high", "High", "Results", box=box.SIMPLE_HEAD)
        for site, high, results in found.sites:
            table.add_row(printable(site), str(high), str(results))
        console.print(table)
