"""Serving the workbench with waitress."""

import logging
import socket
from collections.abc import Callable

import waitress

from webmine.errors import InputError
from webmine.store.database import Store
from webmine.toolkit.screens import MAX_UPLOAD_BYTES
from webmine.web.app import create_app
from webmine.web.guards import Guard

_THREADS = 8  # a long clustering holds one


def serve(store: Store, guard: Guard, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address once it is open; port 0 takes a free one."""
    family, shown = (
        (socket.AF_INET6, f"[{guard.host}]") if ":" in guard.host else (socket.AF_INET, guard.host)
    )
    try:
        listener = socket.create_server((guard.host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {shown}:{port}: {cause}. Try another --port or --host."
        ) from error
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with listener:
        server = waitress.create_server(
            create_app(store, guard),
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_UPLOAD_BYTES,
            ident="webmine",
        )
        announce(f"http://{shown}:{listener.getsockname()[1]}/")
        server.run()
