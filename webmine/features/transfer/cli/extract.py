"""webmine extract"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Table

from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.pages.document import Document, Keep, Record, as_dict
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import KeepOption, console
from webmine.urls import without_secrets

_COLUMNS_SHOWN = 6
_ADDRESS = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.I)

commands = typer.Typer()


@commands.command()
def extract(
    files: Annotated[
        list[str], typer.Argument(help="Saved HTML, text, PDF or Word files, or web addresses.")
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
        _warn_of_a_stand_in(source, document)
        if as_json:
            print(json.dumps(_as_object(source, document), default=as_dict))
        else:
            _show(document, source if len(files) > 1 else "", markdown)
        if records:
            listings.append((source, document.records))
    if records and listings:
        _write_records(listings, records)
    if failures:
        raise InputError(f"{counted(failures, 'file')} of {len(files):,} could not be read.")


def _reader(given: list[str], keep: Keep, markdown: bool) -> Callable[[str], Document]:
    """Fetch all the addresses in one polite crawl, and give a function that reads a file or an address."""
    from webmine.files.saved_pages import FILE_OPTIONS, read_file
    from webmine.pages.sources import read_source

    options, fetched = replace(FILE_OPTIONS, keep=keep), {}
    if urls := list(filter(_ADDRESS.match, given)):
        from webmine.crawling.one_page import fetch_pages

        fetched = fetch_pages(urls)

    def read(source: str) -> Document:
        if (page := fetched.get(source)) is None:
            return read_file(Path(source), options, markdown=markdown)
        if isinstance(page, NotRead):
            raise page
        return read_source(page.body, page.url, page.content_type, options, markdown=markdown).document

    return read


def _warn_of_a_stand_in(source: str, document: Document) -> None:
    from webmine.pages.sources import ReadSource

    if problem := ReadSource(document, document).problem(len(document.text.split())):
        typer.echo(printable(f"{source}: {problem}."), err=True)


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
        console.print(printable(document.title), document.published or "", style="bold", end="\n\n")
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


def _write_records(listings: list[tuple[str, list[Record]]], path: Path) -> None:
    from webmine.features.tables import records_to_write
    from webmine.files.writers import write_table

    written = write_table(records_to_write(listings), path)
    typer.echo(" ".join([f"Wrote {counted(written.rows, 'record')} to {path}.", *written.notes]), err=True)
