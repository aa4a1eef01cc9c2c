"""webmine report and webmine serve"""

import os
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
    from webmine.web.reports.digest import write_digest
    from webmine.web.reports.report import write_report

    with open_collection(collection) as (store, name):
        print(write_report(store, name, output))
        if output is None:  # on a node that did not crawl, there is none yet
            write_digest(store, name)


def serve(
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs WEBMINE_PASSWORD.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8400,
) -> None:
    """Open the workbench: search, read, sort and analyse collections in a browser."""
    from webmine.store.database import Store
    from webmine.web import server
    from webmine.web.guards import Guard

    names = tuple(os.environ.get("WEBMINE_HOSTS", "").replace(",", " ").split())
    guard = Guard(host.strip("[]"), os.environ.get("WEBMINE_PASSWORD", ""), names)
    with Store() as store:
        server.serve(store, guard, port, _announce)


def _announce(url: str) -> None:
    print(f"The workbench is at {url} (Ctrl-C stops it)", flush=True)
