"""webmine tier, webmine handout and webmine keyword"""

from pathlib import Path
from typing import Annotated

import typer

from webmine.cli.common import CollectionOption, console, open_collection
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted

keywords = typer.Typer(help="Show or remove keywords, or check how a syllabus is read.", no_args_is_help=True)


def tier(
    url: Annotated[str, typer.Argument(help="The address of a result, as the reading list gives it.")],
    keyword: Annotated[str, typer.Option("--keyword", "-k", help="The keyword whose result it is.")],
    to: Annotated[str, typer.Option("--to", help="high, average, low, hidden, or auto to take it back.")],
    collection: CollectionOption = None,
) -> None:
    """Pin a result in a tier, or hide it. Your choice outlasts new searches."""
    from webmine.library.search.corrections import describe_choice, set_tier

    with open_collection(collection) as (store, name):
        set_tier(store, name, keyword, url, to.lower())
    console.print(printable(describe_choice(url, keyword, to.lower())), soft_wrap=True)


def handout(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .html, .md, .docx, .bib or .ris file.")],
    collection: CollectionOption = None,
    title: Annotated[str | None, typer.Option(help="The heading of the first page.")] = None,
) -> None:
    """Write the units, the topics and their high pages as a document to hand out."""
    from webmine.library.handout.contents import NO_READING
    from webmine.library.search.corrections import describe_unsearched
    from webmine.web.reports.handout import write_handout

    with open_collection(collection) as (store, name):
        written = write_handout(store, name, output, title)
        with store.read() as connection:
            unsearched = describe_unsearched(connection, name)
    console.print(f"Wrote {written.summary} to {output}.", soft_wrap=True)
    if lacking := [
        topic.name for topic in written.topics if not topic.readings and topic.why_empty == NO_READING
    ]:
        console.print(f"No good page was found for: {'; '.join(lacking)}.", soft_wrap=True)
    if unsearched:
        console.print(f"The handout is not complete. {unsearched}", soft_wrap=True)


@keywords.command("list")
def list_keywords(
    keyword: Annotated[str | None, typer.Argument(help="Show all of this keyword's results.")] = None,
    collection: CollectionOption = None,
) -> None:
    """Print the reading lists."""
    from webmine.display.reading_lists import render_reading_lists
    from webmine.library.search.corrections import describe_unsearched, searched_key
    from webmine.library.search.results import reading_lists

    with open_collection(collection) as (store, name), store.read() as connection:
        lists = reading_lists(connection, name, keyword and searched_key(connection, name, keyword))
        unsearched = "" if keyword else describe_unsearched(connection, name)
    if not lists:
        console.print(f"No keyword has been searched in {name!r}.")
    for part in render_reading_lists(lists, most=len(lists)):
        console.print(part, soft_wrap=True)
    if unsearched:
        console.print(printable(unsearched), soft_wrap=True)


@keywords.command()
def remove(
    keywords: Annotated[list[str], typer.Argument(help="Put a keyword of several words in quotes.")],
    collection: CollectionOption = None,
) -> None:
    """Remove keywords with their reading lists. The pages stay in the collection."""
    from webmine.library.search.corrections import remove_keywords

    with open_collection(collection) as (store, name):
        remove_keywords(store, name, keywords)
    console.print(f"Removed {counted(len(keywords), 'keyword')} from {name!r}.")


@keywords.command()
def check(file: Annotated[Path, typer.Argument(help="A syllabus or a list of keywords.")]) -> None:
    """Print how a file is understood, without searching."""
    from webmine.display.syllabus import describe_syllabus
    from webmine.library.syllabus.reading import read_syllabus

    console.print(describe_syllabus(read_syllabus(file), in_full=True), soft_wrap=True)
