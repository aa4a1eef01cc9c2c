"""Turn a filled form into a job's arguments. Each file among them is one that the app has just saved."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from werkzeug.datastructures import FileStorage

from webmine.errors import InputError
from webmine.features.explore import load_summaries
from webmine.features.jobs.forms import IMPORT, Field, Form
from webmine.features.jobs.uploads import kept_texts, kept_upload
from webmine.files.examples import example_text, split_addresses
from webmine.store.database import Store
from webmine.store.prepared import site_of
from webmine.text.names import is_printable
from webmine.toolkit.layout import is_web_address

MAX_TICKED = 100
Arguments = dict[str, str | Path]


def typed_arguments(form: Form, typed: Mapping[str, str]) -> Arguments:
    """The values of the fields that are no uploads, without the empty ones."""
    arguments: Arguments = {}
    for field in form.typed_fields:
        if value := typed.get(field.name, "").strip():
            if field.choices and value not in dict(field.choices):
                raise InputError(f"{field.name} has no choice {value!r}.")
            words = value.split()
            arguments[field.name] = "|".join(map(re.escape, words)) if field.kind == "words" else value
    return arguments


def keep_files(store: Store, kept: ExitStack, field: Field, files: Sequence[FileStorage]) -> Path:
    """Save a field's uploads. Returns the file, or for a field of several a JSON list of their paths."""
    paths = [kept.enter_context(kept_upload(store, file.filename or "", file.read())) for file in files]
    if field.kind == "file":
        return paths[0]
    name = paths[0].name + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
    return kept.enter_context(kept_upload(store, name, json.dumps(list(map(str, paths))).encode()))


def keep_examples(store: Store, kept: ExitStack, given: Arguments, ticked: Sequence[int]) -> Arguments:
    """A focused crawl's examples and start. Ticked pages give their stored text, and need no fetch."""
    if not ticked:
        try:
            listed = "\n".join(split_addresses(str(given.get("examples", ""))))
        except ValueError as error:
            raise InputError(f"Tick some pages, or give as examples {error}.") from None
        return {"examples": kept.enter_context(kept_upload(store, "examples.urls", listed.encode()))}
    with store.read() as connection:
        rows = load_summaries(connection, ticked, text=True)
    if len(rows) < len(ticked):
        raise InputError("A ticked page has been removed since. Tick the examples again.")
    starts = given.get("url") or " ".join(row.url for row in rows if is_web_address(row.url))
    if not starts:
        raise InputError("No ticked page has a web address. Fill in “Start from”, under More options.")
    texts = [example_text(row.title, row.text) for row in rows]
    return {"examples": kept_texts(store, "ticked pages", texts), "url": starts}


def complete(form: Form, given: Arguments) -> Arguments:
    """Add the collection's usual name. Raises InputError if something that is needed is missing."""
    for field in form.all_fields:
        if field.is_required and field.name not in given:
            raise InputError(f"“{field.label}” must not be empty.")
    if form.spider == "site" and not given.keys() & {"url", "urls"}:
        raise InputError("Give a start address, or a file of addresses.")
    if not is_printable(str(given.get("collection", ""))):
        raise InputError("collection must be a name of printable characters.")
    first_address = next(iter(str(given.get("url", "")).split()), "")
    site = site_of(first_address) if form.spider in ("site", "iterate") else ""
    return {"collection": site or ("files" if form.spider == IMPORT else form.spider)} | given


def with_labels(form: Form, message: str) -> str:
    """A spider's complaint, with the field's label where it begins with the argument's name."""
    name, _, rest = message.partition(" ")
    label = next((field.label for field in form.all_fields if field.name == name), None)
    return f"“{label}” {rest}" if label else message
