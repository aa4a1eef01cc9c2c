"""Pages a second of `scrapy crawl iterate` beside a plain Scrapy spider with trafilatura, and its memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.crawling import SAVED_PAGES, Cost, cost_of, fresh_webmine
from benchmarks.datasets import argument_parser, read_rows
from tests.servers import Server
from webmine.store.database import Store
from webmine.store.pages import collection_sizes

PEER = Path(__file__).with_name("plain_spider.py")


def ours(url: str, pages: int) -> tuple[Cost, int]:
    with fresh_webmine() as webmine:
        cost = cost_of(
            webmine.start_crawl("iterate", url=url + "/{n}", last=pages, cluster="no", **SAVED_PAGES)
        )
        with Store(webmine.directory) as store, store.read() as connection:
            return cost, collection_sizes(connection)["iterate"]


def peer(url: str, pages: int) -> tuple[Cost, int]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "scrapy", "runspider", PEER, "-O", "pages.jsonl"]
        command += ["-a", f"url={url}", "-a", f"last={pages}"]
        cost = cost_of(subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE))
        return cost, Path(folder, "pages.jsonl").read_bytes().count(b"\n")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--memory", action="store_true", help="crawl 2,000 and 20,000 pages instead")
    options = parser.parse_args()
    bodies = [row["html"].encode(errors="replace") for row in read_rows(options.data / "pages/wcxb.jsonl.xz")]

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
        rates = {}
        for name, crawl in (("webmine", ours), ("Scrapy + trafilatura", peer)):
            cost, stored = crawl(server.url, len(bodies))
            rates[name] = len(bodies) / cost.seconds
            print(f"{name:<21} {rates[name]:5.1f} pages a second, {stored:,} of {len(bodies):,} stored")
        print(f"ratio {rates['webmine'] / rates['Scrapy + trafilatura']:.2f}")


if __name__ == "__main__":
    main()
