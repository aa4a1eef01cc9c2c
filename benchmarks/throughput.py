"""Pages a second of `scrapy crawl iterate` beside a plain Scrapy spider with trafilatura, and its memory."""

import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.crawling import SAVED_PAGES, Cost, compile_checkout, cost_of
from benchmarks.datasets import argument_parser, read_rows
from tests.commands import PROJECT, Webmine, crawl_words
from tests.servers import Server

PLAIN_SPIDER = Path(__file__).with_name("plain_spider.py")


def ours(url: str, pages: int, checkout: Path = PROJECT) -> tuple[Cost, int]:
    python = sys.executable if checkout == PROJECT else checkout / ".venv/bin/python"
    words = crawl_words("iterate", url=url + "/{n}", last=pages, cluster="no", **SAVED_PAGES)
    compile_checkout(checkout)
    with tempfile.TemporaryDirectory() as folder:
        started = subprocess.Popen(
            [python, "-m", "scrapy", *words],
            cwd=checkout,
            env=Webmine(folder).environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        cost = cost_of(started)
        with closing(sqlite3.connect(Path(folder, "webmine.db"))) as store:  # in the checkout's own format
            return cost, store.execute("SELECT count(*) FROM pages").fetchone()[0]


def plain(url: str, pages: int) -> tuple[Cost, int]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "scrapy", "runspider", PLAIN_SPIDER, "-O", "pages.jsonl"]
        command += ["-a", f"url={url}", "-a", f"last={pages}"]
        cost = cost_of(subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE))
        return cost, Path(folder, "pages.jsonl").read_bytes().count(b"\n")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--memory", action="store_true", help="crawl 2,000 and 20,000 pages instead")
    parser.add_argument("--pages", type=int, help="only so many, spread evenly; the start then weighs more")
    parser.add_argument("--peer", type=Path, help="also time another checkout, with its own .venv")
    options = parser.parse_args()
    bodies = [row["html"].encode(errors="replace") for row in read_rows(options.data / "pages/wcxb.jsonl.xz")]
    if options.pages:
        bodies = bodies[:: max(len(bodies) // options.pages, 1)][: options.pages]
    if options.memory:
        bodies = [body for body in bodies if len(body) < 100_000]  # many small pages show a leak soonest

    def archive(asked):
        number = asked.path[1:]
        return bodies[int(number) % len(bodies)] if number.isdigit() else None

    with Server(archive) as server:
        if options.memory:
            for pages in (2_000, 20_000):
                cost, stored = ours(server.url, pages)
                print(f"{pages:>6,} pages: {cost.megabytes:.0f} MB, {cost.seconds:.0f} s, {stored:,} stored")
            return
        peers = {"peer checkout": partial(ours, checkout=options.peer.resolve())} if options.peer else {}
        seconds = {}
        for name, crawl in {"webmine": ours, **peers, "Scrapy + trafilatura": plain}.items():
            cost, stored = crawl(server.url, len(bodies))
            seconds[name] = cost.seconds
            print(
                f"{name:<21}{len(bodies) / cost.seconds:6.1f} pages a second,"
                f"{1000 * cost.cpu_seconds / len(bodies):6.1f} CPU ms a page, {stored:,} stored;"
                f" webmine is {cost.seconds / seconds['webmine']:.2f} times as fast",
                flush=True,
            )


if __name__ == "__main__":
    main()
