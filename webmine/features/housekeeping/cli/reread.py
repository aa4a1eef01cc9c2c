"""webmine reread"""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from webmine.errors import InputError
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import console

if TYPE_CHECKING:
    from webmine.features.housekeeping.rereading import Summary

_REASONS_SHOWN = 10

commands = typer.Typer()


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
    from webmine.crawling.workers.pool import WorkerPool
    from webmine.features.housekeeping.rereading import collections_to_reread, reread_collection
    from webmine.store.database import Collection, Store

    needs_user = False
    with Store() as store:
        for name in collections_to_reread(store, collection):
            pool = WorkerPool(int(settings.WEBMINE_WORKERS), float(settings.WEBMINE_READ_TIMEOUT))
            with closing(pool), console.status(f"Reading {name}") as status:
                summary = reread_collection(
                    Collection(store, name),
                    pool.run,
                    keep,
                    lambda done, total: status.update(f"Read {done:,} of {total:,}"),
                )
            _show(name, summary)
            needs_user |= summary.needs_user
    if needs_user:
        raise InputError("Some pages were left as they were. Put their profile back, and run this again.")


def _show(collection: str, summary: "Summary") -> None:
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
