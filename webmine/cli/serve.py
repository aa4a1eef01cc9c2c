"""webmine serve"""

import os
from typing import Annotated

import typer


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
