"""What the subcommands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console
from rich.text import Text

from webmine.text.messages.terminal import printable

if TYPE_CHECKING:
    from webmine.store.database import Collection, Store

GoneOption = Annotated[bool, typer.Option("--gone", help="Include the pages that their site has taken down.")]
CollectionOption = Annotated[
    str | None, typer.Option("--collection", "-c", help="Needed when the store holds more than one.")
]
KeepOption = Annotated[Literal["main", "all"], typer.Option(help="The main text, or all visible text.")]

# Without markup, text from pages stays text.
console = Console(markup=False, highlight=False, emoji=False)


def open_store() -> "Store":
    """The store, with any tidying finished that was cut short."""
    from webmine.store.database import Store
    from webmine.store.hooks import store_opened

    store = Store()
    for prepare in store_opened:
        prepare(store)
    return store


@contextmanager
def open_collection(name: str | None, *, may_be_empty: bool = False) -> Iterator["Collection"]:
    """A collection that exists in the store."""
    from webmine.store.database import Collection
    from webmine.store.pages import choose_collection
    from webmine.store.summaries import choose_crawled_collection

    with open_store() as store:
        with store.read() as connection:
            collection = (choose_crawled_collection if may_be_empty else choose_collection)(connection, name)
        yield Collection(store, collection)


def plain(text: str, style: str = "") -> Text:
    """Text from a page, without the control characters that a terminal would obey."""
    return Text(printable(text), style)
