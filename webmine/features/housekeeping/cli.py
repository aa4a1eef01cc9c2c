"""webmine collection ..., remove, allow, reread and copy-store"""

import os
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.table import Table

from webmine.errors import InputError
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import CollectionOption, JsonOption, console, open_store, plain, print_json

if TYPE_CHECKING:
    from webmine.features.housekeeping.rereading import RereadPages
    from webmine.store.database import Collection, Store

_REASONS_SHOWN = 10

collections = typer.Typer(help="List, rename and delete collections.", no_args_is_help=True)
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]

commands = typer.Typer()
commands.add_typer(collections, name="collection")


@collections.command("list")
def list_collections(as_json: JsonOption = False) -> None:
    """Show every collection, with its size."""
    from webmine.features.housekeeping.collections import list_collections

    with open_store() as store:
        found = list_collections(store)
    if as_json:
        return print_json(collections=found)
    table = Table("Collection", "Pages", "Words", "Updated", box=None)
    table.columns[0].overflow = "fold"
    table.columns[1].justify = table.columns[2].justify = "right"
    for one in found:
        updated = f"{one.updated_at.astimezone():%Y-%m-%d %H:%M}" if one.updated_at else ""
        table.add_row(
            plain(one.name), f"{one.pages:,}", f"{one.words:,}", "crawling" if one.is_crawling else updated
        )
    return console.print(table if found else "The store is empty. Run a crawl or `webmine import` first.")


@collections.command()
def rename(old: str, new: str) -> None:
    """Rename a collection. Its crawls go on, with their history, under the new name."""
    from webmine.features.housekeeping.collections import rename_collection

    with open_store() as store:
        tidied = rename_collection(_choose(store, old), new)
    _say(f"Renamed {old!r} to {new.strip()!r}.", *tidied.notes)


@collections.command()
def delete(name: str, yes: YesOption = False) -> None:
    """Delete a collection for good, with its sets, categories, runs and reports."""
    from webmine.features.housekeeping.collections import delete_collection
    from webmine.features.housekeeping.queries import idle_size

    with open_store() as store:
        chosen = _choose(store, name)
        if not yes:
            with store.write() as connection:
                size = idle_size(connection, name)
            _confirm(f"Delete {name!r} for good, with its {counted(size, 'page')} and all made of them?")
        tidied = delete_collection(chosen)
    _say(f"Deleted {name!r} and its {counted(tidied.pages, 'page')}.", *tidied.notes)


@collections.command()
def compact() -> None:
    """Give the store's free space back to the disk, where deleting could not."""
    from webmine.store.maintenance import free_space

    with open_store() as store:
        if cause := free_space(store, always=True):
            raise InputError(cause)
    _say("The store is compacted.")


@commands.command()
def remove(
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL...", help="Stored pages.")] = None,
    site: Annotated[str, typer.Option(help="A whole site with its subdomains, such as example.org.")] = "",
    collection: CollectionOption = None,
    yes: YesOption = False,
) -> None:
    """Remove pages or a site from a collection. Crawls leave them out until `webmine allow`."""
    from webmine.features.housekeeping.removing import count_removable, remove_pages

    with open_store() as store:
        chosen = _choose(store, collection)
        if not yes and (site or sys.stdin.isatty()):  # a script that names each page has been exact
            size = count_removable(chosen, urls or [], site=site)
            _confirm(f"Remove {counted(size, 'page')} from {chosen.name!r} for good?")
        tidied = remove_pages(chosen, urls or [], site=site)
    _say(
        f"Removed {counted(tidied.pages, 'page')} from {chosen.name!r}. Crawls will not bring "
        f"{'it' if tidied.pages == 1 else 'them'} back unless you ask with `webmine allow`.",
        *tidied.notes,
    )


@commands.command()
def allow(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="URL_OR_SITE...", help="Without any, list what is removed.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Allow all that was removed.")] = False,
    collection: CollectionOption = None,
) -> None:
    """Let the next crawl store removed pages or sites again."""
    from webmine.features.housekeeping.removing import allow_again, list_removed

    with open_store() as store:
        chosen = _choose(store, collection)
        removed = list_removed(chosen)
        if not removed and not names:
            _say(f"Nothing is removed from {chosen.name!r}.")
        elif names or everything:
            count = allow_again(chosen, names or [one.name for one in removed])
            _say(f"Allowed {counted(count, 'page or site', 'pages or sites')} again, from the next crawl on.")
        else:
            _say(*(f"{one.name} (the whole site)" if one.is_site else one.name for one in removed))


@commands.command()
def reread(
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", help="Without it, every collection.")
    ] = None,
    keep: Annotated[
        Literal["main", "all"] | None,
        typer.Option(help="The main text, or all visible text. Without it, what each page had."),
    ] = None,
) -> None:
    """Read the stored sources again, with no fetch. Sets, labels and categories are kept."""
    from webmine import settings
    from webmine.crawling.workers.pool import WorkerPool, unfinished_scans
    from webmine.features.housekeeping.rereading import reread_collection
    from webmine.store.pages import collection_names
    from webmine.text.messages.progress import status_line

    needs_user = False
    with open_store() as store:
        with store.read() as connection:
            every = [] if collection else collection_names(connection)
        for chosen in [_choose(store, name) for name in every] or [_choose(store, collection)]:
            size, timeout = int(settings.WEBMINE_WORKERS), float(settings.WEBMINE_READ_TIMEOUT)
            pool = WorkerPool(size, timeout, folder=unfinished_scans(chosen))
            with closing(pool), status_line(f"Reading {chosen.name}") as say:

                def show(done: int, total: int, pool: WorkerPool = pool) -> None:
                    say(f"Read {done:,} of {total:,}. {pool.ocr_progress}".removesuffix(". "))

                summary = reread_collection(chosen, pool.run, keep, show)
            _show(chosen.name, summary)
            needs_user |= summary.needs_user
    if needs_user:
        raise InputError("Some pages were left as they were. Put their profile back, and run this again.")


@commands.command()
def copy_store(
    url: Annotated[
        str | None, typer.Argument(help="postgresql://USER@HOST/DATABASE; WEBMINE_DB if not given.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--from", help="A SQLite file; the one in WEBMINE_DIR if not given.")
    ] = None,
) -> None:
    """Copy a SQLite store, whole, into an empty PostgreSQL database."""
    from webmine.store.database import SQLITE_FILE, Store, choose_directory
    from webmine.store.maintenance import copy_store

    configured = os.environ.get("WEBMINE_DB", "")
    if not (url or configured).startswith("postgres"):
        raise InputError("Name the PostgreSQL database: webmine copy-store postgresql://USER@HOST/DATABASE.")
    if source is None and configured.startswith("sqlite:///"):
        source = Path(configured.removeprefix("sqlite:///"))
    source = source or choose_directory() / SQLITE_FILE
    if not source.is_file():
        raise InputError(f"There is no store at {source}. Name its file with --from.")
    with Store(url=f"sqlite:///{source}") as old, Store(url=url or configured) as new:
        print(
            f"Copied {counted(copy_store(old, new)['pages'], 'page')} and all that goes with them to {new}."
        )
    if url:
        print("Set WEBMINE_DB to that address to use it.")


def _show(collection: str, summary: "RereadPages") -> None:
    if summary.is_resumed:
        console.print("Going on where the last rereading stopped.")
    if not (summary.pages or summary.left or summary.is_resumed):
        console.print(f"{collection!r} has no stored sources: rows of a table and edited texts have none.")
        return
    console.print(
        f"Read {counted(summary.pages, 'page')} of {collection!r} again. "
        f"With a new text: {summary.changed:,}. "
        f"Words: {summary.words_before:,} before, {summary.words_after:,} now.",
        soft_wrap=True,
    )
    if summary.scans:
        console.print(f"Scans that have a text now: {summary.scans:,}")
    reasons = sorted(summary.left.items(), key=lambda reason: -len(reason[1]))
    for reason, urls in reasons[:_REASONS_SHOWN]:
        typer.echo(
            printable(f"Left as before: {counted(len(urls), 'page')}, such as {urls[0]} ({reason})"), err=True
        )
    if others := sum(len(urls) for _, urls in reasons[_REASONS_SHOWN:]):
        typer.echo(f"Left as before for other reasons: {counted(others, 'page')}", err=True)


def _choose(store: "Store", name: str | None) -> "Collection":
    """A collection whose pages were all removed counts like any other."""
    from webmine.store.database import Collection
    from webmine.store.pages import choose_collection, collection_names

    with store.read() as connection:
        return Collection(store, choose_collection(connection, name, collection_names(connection)))


def _confirm(question: str) -> None:
    with suppress(typer.Abort):
        if typer.confirm(printable(question), err=True):
            return
    raise InputError("Nothing was deleted. Answer y, or add --yes.")


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line))
