"""What the subcommands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console

if TYPE_CHECKING:
    from webmine.store.database import Store

GoneOption = Annotated[bool, typer.Option("--gone", help="Include the pages that their site has taken down.")]
CollectionOption = Annotated[
    str | None, typer.Option("--collection", "-c", help="Needed when the store holds more than one.")
]
KeepOption = Annotated[Literal["main", "all"], typer.Option(help="The main text, or all visible text.")]

# Without markup, text from pages stays text.
console = Console(markup=False, highlight=False, emoji=False)


def open_store() -> "Store":
    """The store, with any tidying finished that was cut short."""
    from webmine.library.housekeeping.finishing import finish_interrupted
    from webmine.store.database import Store

    store = Store()
    finish_interrupted(store)
    return store


@contextmanager
def open_collection(name: str | None) -> Iterator[tuple["Store", str]]:
    """The store, and the name of a collection that exists in it."""
    from webmine.store.pages import choose_collection

    with open_store() as store:
        with store.read() as connection:
            collection = choose_collection(connection, name)
        yield store, collection
