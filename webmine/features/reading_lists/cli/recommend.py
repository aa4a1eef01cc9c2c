"""webmine recommend"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.padding import Padding
from rich.table import Table

from webmine.errors import InputError
from webmine.text.messages.terminal import printable
from webmine.toolkit.commands import console

if TYPE_CHECKING:
    from webmine.features.reading_lists.recommending import Recommendation

commands = typer.Typer()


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
    from webmine.features.filtering import find_profile
    from webmine.features.reading_lists.recommending import recommend as find_best
    from webmine.store.database import Store
    from webmine.store.pages import choose_collection, collection_sizes

    if not query and not profile:
        raise InputError("Say what you want to read about, or give --profile FILE.")
    chosen = find_profile(profile) if profile else None
    with Store() as store:
        with store.read() as connection:
            if collection or not collection_sizes(connection):
                choose_collection(connection, collection)  # explains an unknown name or an empty store
        found = find_best(store, collection, " ".join(query or ()), limit, chosen)
    for note in found.notes:
        print(note, file=sys.stderr)
    if as_json:
        pages, sites = [asdict(page) for page in found.pages], [site._asdict() for site in found.sites]
        print(json.dumps({"pages": pages, "sites": sites}, default=str))
    elif found.pages:
        _show(found)
    else:
        console.print("No stored page matches. Search for it first: webmine crawl search -a keyword=...")


def _show(found: "Recommendation") -> None:
    for place, page in enumerate(found.pages, 1):
        console.print(f"{place:>2}. {printable(page.title) or 'Untitled'}", style="bold")
        console.print(f"    {printable(page.url)}", soft_wrap=True)
        console.print(Padding(printable(page.reason), (0, 0, 1, 4), expand=False), style="dim")
    if found.sites:
        table = Table("Sites that most often rank high", "High", "Results", box=box.SIMPLE_HEAD)
        for site, high, results in found.sites:
            table.add_row(printable(site), str(high), str(results))
        console.print(table)
