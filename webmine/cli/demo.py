"""`webmine demo`: the main job on Python's own manual pages, with no network and no key."""

import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path

import typer

from webmine.cli.common import console

MODULES = (
    *("gc", "weakref", "tracemalloc", "mmap", "array", "copy", "struct", "pickle", "io"),
    *("threading", "queue", "sched", "subprocess", "signal", "selectors", "asyncio.locks", "asyncio.tasks"),
    *("socket", "socketserver", "http.client", "http.server", "urllib.request", "ftplib", "smtplib"),
    *("os.path", "pathlib", "shutil", "tempfile", "glob", "zipfile", "tarfile", "gzip"),
    *("math", "cmath", "decimal", "fractions", "statistics", "random"),
    *("re", "string", "textwrap", "difflib", "codecs", "csv", "json"),
)
KEYWORDS = ("memory allocation", "thread locks")
_USUAL_PORT = 8642  # the same addresses on every run, so that a second demo stores no second copy


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def demo() -> None:
    """Crawl pydoc's pages on this machine, search them, and sort the results into tiers."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        console.print(
            f"1. Serving and crawling pydoc's pages for {len(MODULES)} standard modules", style="bold"
        )
        _write_site(folder)
        with _server(folder) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            start = f"http://127.0.0.1:{server.server_port}/"
            _crawl("site", url=start, depth=1, collection="pydoc")
            server.shutdown()
        console.print(f"\n2. Searching them for {' and '.join(map(repr, KEYWORDS))}", style="bold")
        (folder / "keywords.txt").write_text("\n".join(KEYWORDS))
        keywords = folder / "keywords.txt"
        _crawl(
            "search",
            keywords=keywords,
            engine="local",
            source="pydoc",
            results=8,
            collection="demo",
            cluster="no",
        )
    program = f"{sys.executable} -m webmine" if sys.argv[0].endswith(".py") else sys.argv[0]
    console.print(f"\n3. Open the report, or read the pages in the app: {program} serve", soft_wrap=True)


def _write_site(folder: Path) -> None:
    import pydoc

    for name in MODULES:
        page = pydoc.html.page(f"module {name}", pydoc.html.document(import_module(name), name))
        (folder / f"{name}.html").write_text(page, encoding="utf-8")
    links = "".join(f'<li><a href="{name}.html">{name}</a></li>' for name in MODULES)
    (folder / "index.html").write_text(f"<!doctype html><title>Modules</title><ul>{links}</ul>")


def _server(folder: Path) -> ThreadingHTTPServer:
    handler = partial(_QuietHandler, directory=str(folder))
    try:
        return ThreadingHTTPServer(("127.0.0.1", _USUAL_PORT), handler)
    except OSError:
        return ThreadingHTTPServer(("127.0.0.1", 0), handler)


def _crawl(spider: str, **arguments: object) -> None:
    options = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    no_delay = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]  # the server is our own
    if status := subprocess.call([sys.executable, "-m", "webmine", "crawl", spider, *options, *no_delay]):
        raise typer.Exit(status)
