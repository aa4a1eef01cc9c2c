"""What the subcommands share."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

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
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]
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
    """With `may_be_empty`, one without pages counts too. It must be named, if others have pages."""
    from webmine.store.database import Collection
    from webmine.store.pages import choose_collection, collection_names, collection_sizes

    with open_store() as store:
        with store.read() as connection:
            takes_any = may_be_empty and (name or not collection_sizes(connection))
            name = choose_collection(connection, name, collection_names(connection) if takes_any else ())
        yield Collection(store, name)


def plain(text: str, style: str = "") -> Text:
    """Text from a page, without the control characters that a terminal would obey."""
    return Text(printable(text), style)


def print_json(**parts: object) -> None:
    """What a command with `JsonOption` prints in place of its tables: the values, not their wording."""
    print(json.dumps(_as_json(parts)))


def picked(source: object, names: str) -> dict[str, Any]:
    """Some attributes, for `print_json`."""
    return {name: getattr(source, name) for name in names.split()}


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: _as_json(one) for name, one in value.items() if name != "page_id"}  # the store's own
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, date):
        return value.isoformat()
    value = value.item() if hasattr(value, "item") else value  # one of NumPy's numbers
    return None if isinstance(value, float) and not math.isfinite(value) else value
