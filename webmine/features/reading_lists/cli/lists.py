"""webmine tier, webmine handout and webmine keyword"""

from pathlib import Path
from typing import Annotated

import typer

from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import CollectionOption, console, open_collection

keywords = typer.Typer(help="Show or remove keywords, or check how a syllabus is read.", no_args_is_help=True)

commands = typer.Typer()
commands.add_typer(keywords, name="keyword")


@commands.command()
def tier(
    url: Annotated[str, typer.Argument(help="The address of a result, as the reading list gives it.")],
    keyword: Annotated[str, typer.Option("--keyword", "-k", help="The keyword whose result it is.")],
    to: Annotated[str, typer.Option("--to", help="high, average, low, hidden, or auto to take it back.")],
    collection: CollectionOption = None,
) -> None:
    """Pin a result in a tier, or hide it. Your choice outlasts new searches."""
    from webmine.features.reading_lists.corrections import describe_choice, set_tier

    with open_collection(collection) as opened:
        set_tier(opened, keyword, url, to.lower())
    console.print(printable(describe_choice(url, keyword, to.lower())), soft_wrap=True)


@commands.command()
def handout(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .html, .md, .docx, .bib or .ris file.")],
    collection: CollectionOption = None,
    title: Annotated[str | None, typer.Option(help="The heading of the first page.")] = None,
) -> None:
    """Write the units, the topics and their high pages as a document to hand out."""
    from webmine.features.reading_lists.corrections import describe_unsearched
    from webmine.features.reading_lists.handout.contents import NO_READING
    from webmine.features.reading_lists.handout.formats import write_handout

    with open_collection(collection) as opened:
        written = write_handout(opened, output, title)
        with opened.read() as connection:
            unsearched = describe_unsearched(connection, opened.name)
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
    from webmine.features.reading_lists.corrections import describe_unsearched, searched_key
    from webmine.features.reading_lists.results import reading_lists
    from webmine.features.reading_lists.terminal import render_reading_lists

    with open_collection(collection) as opened, opened.read() as connection:
        lists = reading_lists(
            connection, opened.name, keyword and searched_key(connection, opened.name, keyword)
        )
        unsearched = "" if keyword else describe_unsearched(connection, opened.name)
    if not lists:
        console.print(f"No keyword has been searched in {opened.name!r}.")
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
    from webmine.features.reading_lists.corrections import remove_keywords

    with open_collection(collection) as opened:
        remove_keywords(opened, keywords)
    console.print(f"Removed {counted(len(keywords), 'keyword')} from {opened.name!r}.")


@keywords.command()
def check(file: Annotated[Path, typer.Argument(help="A syllabus or a list of keywords.")]) -> None:
    """Print how a file is understood, without searching."""
    from webmine.features.reading_lists.syllabus.reading import read_syllabus
    from webmine.features.reading_lists.terminal import describe_syllabus

    console.print(describe_syllabus(read_syllabus(file), in_full=True), soft_wrap=True)
