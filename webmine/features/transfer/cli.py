"""webmine import, extract, export, originals and mirror"""

import json
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer
from rich import box
from rich.table import Table
from typer.core import TyperArgument, TyperCommand

from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.pages.document import Document, Keep, Record, as_dict
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import (
    CollectionOption,
    GoneOption,
    KeepOption,
    console,
    open_collection,
    open_store,
    plain,
)
from webmine.urls import without_secrets

_MESSAGES_SHOWN = 30
_COLUMNS_SHOWN = 6
_ADDRESS = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.I)

commands = typer.Typer()


class _ListsTables(TyperCommand):
    """Only when its help is shown, since finding the tables loads every feature."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        from webmine.features.transfer.exporting import table_names

        *others, last = table_names()
        cast(TyperArgument, self.params[0]).help = f"{', '.join(others)} or {last}."
        super().format_help(ctx, formatter)


@commands.command(cls=_ListsTables)
def export(
    table: str,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .xlsx, .jsonl, .parquet or .warc.gz file.")
    ],
    collection: CollectionOption = None,
    page_set: Annotated[str | None, typer.Option("--set", help="Only rows about this set's pages.")] = None,
    taxonomy: Annotated[str | None, typer.Option(help="Take categories from this taxonomy.")] = None,
    bom: Annotated[
        bool, typer.Option("--bom", help="Start a CSV with the byte order mark, for Excel.")
    ] = False,
    gone: GoneOption = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Only what is new, changed or gone since 2024-01-31T18:00 or 7d."),
    ] = None,
    listing: Annotated[
        str | None, typer.Option(help="Only this listing's items: its name, or how its addresses begin.")
    ] = None,
) -> None:
    """Write a table of a collection to a file."""
    from webmine.features.transfer.exporting import export_table
    from webmine.files.warc import is_warc

    with open_collection(collection, may_be_empty=True) as opened:
        written = export_table(
            opened,
            table.lower(),
            output,
            page_set,
            taxonomy,
            bom=bom,
            gone=gone,
            since=since,
            listing=listing,
        )
    unit = "source" if is_warc(output) else "row"
    console.print(f"Wrote {counted(written.rows, unit)} to {output}.", soft_wrap=True)
    for note in written.notes:
        console.print(plain(note), soft_wrap=True)


@commands.command()
def mirror(
    folder: Annotated[Path, typer.Argument(help="Created if it is new. Your own files there are safe.")],
    collection: CollectionOption = None,
) -> None:
    """Keep a folder of Markdown files, one a page, in step with a collection."""
    from webmine.features.transfer.mirror.syncing import mirror_collection
    from webmine.text.messages.progress import status_line

    with open_collection(collection, may_be_empty=True) as opened, status_line("Comparing") as say:
        mirrored = mirror_collection(opened, folder, lambda done, due: say(f"Mirrored {done:,} of {due:,}"))
    for note in mirrored.notes:
        typer.echo(printable(note), err=True)
    console.print(f"Mirrored into {folder}: {mirrored}.", soft_wrap=True)


@commands.command()
def originals(
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder, created if it is new.")],
    collection: CollectionOption = None,
    page_set: Annotated[str | None, typer.Option("--set", help="Only this set's pages.")] = None,
    gone: GoneOption = False,
) -> None:
    """Save the files of a collection as they were fetched, named by date and title."""
    from webmine.features.transfer.originals import INDEX, save_originals

    with open_collection(collection, may_be_empty=True) as opened:
        saved = save_originals(opened, output, page_set, gone=gone)
    if saved.without_original:
        typer.echo(f"Pages that came as text, with no file: {saved.without_original:,}", err=True)
    if not saved.files:
        raise InputError("There is no original file to save. `webmine export pages` gives the texts.")
    console.print(f"Saved {counted(saved.files, 'file')} in {output}; {INDEX} lists them.", soft_wrap=True)


@commands.command("import")
def import_(
    paths: Annotated[
        list[Path],
        typer.Argument(
            help="HTML, text, PDF, Word, PowerPoint, EPUB, WARC and WACZ files; folders; "
            "tables with a text column.",
            readable=False,
        ),
    ],
    collection: Annotated[str, typer.Option("--collection", "-c", help="Created if it is new.")],
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date like 01/02/2024.")
    ] = None,
    keep: KeepOption = "main",
) -> None:
    """Add files, folders and tables to a collection."""
    from webmine.features.transfer.importing import import_paths
    from webmine.files.dates import DateOrder
    from webmine.store.database import Collection
    from webmine.text.messages.progress import status_line

    order = DateOrder(date_order) if date_order else None
    with open_store() as store, status_line("Importing") as say:
        show_count = cache(lambda pages: say(f"Imported {pages:,}"))  # once, however long a scan then takes
        imported = import_paths(
            Collection(store, collection), paths, order, show_count, keep=keep, on_ocr=say
        )
    for messages in (imported.notes, imported.errors):
        for message in messages[:_MESSAGES_SHOWN]:
            typer.echo(printable(message), err=True)
        if len(messages) > _MESSAGES_SHOWN:
            typer.echo(f"... and {len(messages) - _MESSAGES_SHOWN:,} more.", err=True)
    if not imported.pages:
        raise InputError(
            "Nothing was imported. Give HTML, text, PDF, Word, PowerPoint, EPUB or WARC files, "
            "or a table with a text column."
        )
    console.print(f"Imported {counted(imported.pages, 'page')} into {collection!r}.")
    if imported.errors:
        raise InputError(
            "Some input was not imported as given. Mend it and import again; nothing is doubled."
        )


@commands.command()
def extract(
    files: Annotated[
        list[str],
        typer.Argument(help="Saved HTML, text, PDF, Word, PowerPoint or EPUB files, or web addresses."),
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="A JSON line a file, with segments and records.")
    ] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="The main text as Markdown.")] = False,
    records: Annotated[
        Path | None, typer.Option(help="Also write the records to this .csv, .xlsx, .jsonl or .parquet file.")
    ] = None,
    keep: KeepOption = "main",
) -> None:
    """Read files or web pages: title, date, main text, segments and records. Needs no store."""
    from webmine.features.tables import records_to_write
    from webmine.files.writers import write_table

    read = _reader(files, keep, markdown)
    listings, failures = [], 0
    for given in files:
        source = without_secrets(given) if _ADDRESS.match(given) else given
        try:
            document = read(given)
        except NotRead as error:
            failures += 1
            typer.echo(printable(f"{source}: {error}."), err=True)
            if as_json:
                print(json.dumps(_as_object(source, Document("")) | {"error": str(error)}))
            continue
        if problem := document.problem:
            typer.echo(printable(f"{source}: {problem}."), err=True)
        if as_json:
            print(json.dumps(_as_object(source, document), default=as_dict))
        else:
            _show(document, source if len(files) > 1 else "", markdown)
        if records:
            listings.append((source, document.records))
    if records and listings:
        written = write_table(records_to_write(listings), records)
        typer.echo(
            " ".join([f"Wrote {counted(written.rows, 'record')} to {records}.", *written.notes]), err=True
        )
    if failures:
        raise InputError(f"{counted(failures, 'file')} of {len(files):,} could not be read.")


def _reader(given: list[str], keep: Keep, markdown: bool) -> Callable[[str], Document]:
    """Fetch all the addresses in one polite crawl, and give a function that reads a file or an address."""
    from webmine.files.saved_pages import FILE_OPTIONS, load_file
    from webmine.pages.sources import read_source

    options, fetched = replace(FILE_OPTIONS, keep=keep), {}
    if urls := list(filter(_ADDRESS.match, given)):
        from webmine.crawling.one_page import fetch_pages

        fetched = fetch_pages(urls)

    def read(source: str) -> Document:
        if isinstance(page := fetched.get(source), NotRead):
            raise page
        url, body, content_type = page or ("", *load_file(Path(source))[1:])  # as `read_file` does
        return _with_ocr_apart(partial(read_source, body, url, content_type, options, markdown=markdown))

    return read


def _with_ocr_apart(read: Callable[[], Document]) -> Document:
    """Only a scan is worth the start of other processes."""
    from webmine.pages.pdf.handing_over import OcrWanted, without_ocr

    if not isinstance(document := without_ocr({}, read), OcrWanted):
        return document
    from webmine.crawling.workers.blocking import BlockingWorker
    from webmine.text.messages.progress import status_line

    with closing(BlockingWorker()) as worker, status_line("Reading") as say:
        return worker.run(read, on_ocr=say)


def _as_object(source: str, document: Document) -> dict[str, object]:
    return {
        "source": source,
        "title": document.title,
        "published": document.published and document.published.isoformat(),
        "text": document.text,
        **({} if document.markdown is None else {"markdown": document.markdown}),
        "fields": document.fields,
        "segments": document.segments,
        "records": document.records,
    }


def _show(document: Document, source: str, markdown: bool) -> None:
    if source:
        console.rule(printable(source))
    if not markdown and (document.title or document.published):
        console.print(printable(document.title), document.published or "", style="bold")
        print(f"By {printable(document.fields['author'])}\n" if "author" in document.fields else "")
    for line in ((document.markdown or "") if markdown else document.text).split("\n"):
        print("\t".join(map(printable, line.split("\t"))))
    if not markdown:
        for _, region in groupby(document.records, lambda record: record.region):
            console.print(_region_table(list(region)))


def _region_table(records: list[Record]) -> Table:
    rows = [record.fields or {"text": record.text} for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    shown = names[:_COLUMNS_SHOWN]
    hidden = (
        f"{counted(len(names) - len(shown), 'more column')}: use --records FILE" if names != shown else None
    )
    table = Table(
        *map(printable, shown), title=counted(len(rows), "record"), caption=hidden, box=box.SIMPLE_HEAD
    )
    for row in rows:
        table.add_row(*(printable(" ".join(row.get(name, "").split())) for name in shown))
    return table
