"""webmine report and webmine serve"""

from pathlib import Path
from typing import Annotated

import typer

from webmine.cli.common import CollectionOption, open_collection


def report(
    collection: CollectionOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Instead of the store's reports folder.")
    ] = None,
) -> None:
    """Write a collection's report, one self-contained HTML file, and print its path."""
    from webmine.web.report import write_report

    with open_collection(collection) as (store, name):
        print(write_report(store, name, output))
