"""webmine export, originals and import"""

from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer
from typer.core import TyperArgument, TyperCommand

from webmine.errors import InputError
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import CollectionOption, GoneOption, KeepOption, console

_MESSAGES_SHOWN = 30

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
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv, .xlsx, .jsonl or .parquet file.")],
    collection: CollectionOption = None,
    page_set: Annotated[str | None, typer.Option("--set", help="Only rows about this set's pages.")] = None,
    taxonomy: Annotated[str | None, typer.Option(help="Take categories from this taxonomy.")] = None,
    bom: Annotated[
        bool, typer.Option("--bom", help="Start a CSV with the byte order mark, for Excel.")
    ] = False,
    gone: GoneOption = False,
) -> None:
    """Write a table of a collection to a file."""
    from webmine.features.transfer.exporting import choose_for_export, export_table
    from webmine.store.database import Collection, Store

    with Store() as store:
        name = choose_for_export(store, collection)
        written = export_table(
            Collection(store, name), table.lower(), output, page_set, taxonomy, bom=bom, gone=gone
        )
    console.print(f"Wrote {counted(written.rows, 'row')} to {output}.", *written.notes, soft_wrap=True)


@commands.command()
def originals(
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder, created if it is new.")],
    collection: CollectionOption = None,
    page_set: Annotated[str | None, typer.Option("--set", help="Only this set's pages.")] = None,
    gone: GoneOption = False,
) -> None:
    """Save the files of a collection as they were fetched, named by date and title."""
    from webmine.features.transfer.exporting import choose_for_export
    from webmine.features.transfer.originals import INDEX, save_originals
    from webmine.store.database import Collection, Store

    with Store() as store:
        saved = save_originals(
            Collection(store, choose_for_export(store, collection)), output, page_set, gone=gone
        )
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
            help="HTML, text, PDF, Word and WARC files; folders; tables with a text column.",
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
    from webmine.store.database import Collection, Store

    order = DateOrder(date_order) if date_order else None
    with Store() as store, console.status("Importing") as status:
        imported = import_paths(
            Collection(store, collection), paths, order, lambda n: status.update(f"Imported {n:,}"), keep=keep
        )
    for messages in (imported.notes, imported.errors):
        for message in messages[:_MESSAGES_SHOWN]:
            typer.echo(printable(message), err=True)
        if len(messages) > _MESSAGES_SHOWN:
            typer.echo(f"... and {len(messages) - _MESSAGES_SHOWN:,} more.", err=True)
    if not imported.pages:
        raise InputError(
            "Nothing was imported. Give HTML, text, PDF, Word or WARC files, or a table with a text column."
        )
    console.print(f"Imported {counted(imported.pages, 'page')} into {collection!r}.")
    if imported.errors:
        raise InputError(
            "Some input was not imported as given. Mend it and import again; nothing is doubled."
        )
