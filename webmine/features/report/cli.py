"""webmine report"""

from pathlib import Path
from typing import Annotated

import typer

from webmine.toolkit.commands import CollectionOption, open_collection

commands = typer.Typer()


@commands.command()
def report(
    collection: CollectionOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Instead of the store's reports folder.")
    ] = None,
) -> None:
    """Write a collection's report, one self-contained HTML file, and print its path."""
    from webmine.features.changes import write_digest
    from webmine.features.report import write_report

    with open_collection(collection) as opened:
        print(write_report(opened, output))
        if output is None:  # on a node that did not crawl, there is none yet
            write_digest(opened)
