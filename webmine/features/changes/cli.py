"""webmine changes"""

from pathlib import Path
from typing import Annotated

import typer

from webmine.toolkit.commands import CollectionOption, console, open_collection

commands = typer.Typer()


@commands.command()
def changes(
    collection: CollectionOption = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="All from then on: 2024-01-31, 2024-01-31T18:00 or 30d."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write an .html file or an .atom feed instead.")
    ] = None,
) -> None:
    """Show what the latest runs found new, changed and gone, with the changed lines."""
    from webmine.files.dates import read_since

    start = None if since is None else read_since(since)
    with open_collection(collection, may_be_empty=True) as opened:
        if output:
            from webmine.features.changes.digest_files import write_digest_to

            print(write_digest_to(opened, output, start))
        else:
            from webmine.features.changes.terminal import history_lines

            for line in history_lines(opened, start):
                console.print(line, soft_wrap=True)
