"""What a crawl of 10 new pages into 50,000 costs with its closing clustering, and with `cluster=no`."""

import tempfile
from itertools import count, islice
from pathlib import Path
from statistics import median

from benchmarks.crawling import cost_of
from benchmarks.datasets import argument_parser, read_rows
from benchmarks.workbench import COLLECTION, fill
from tests.commands import Webmine
from tests.servers import Server, page
from webmine.store.database import Store
from webmine.store.pages import collection_sizes

NEW_PAGES = 10
REPEATS = 3


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--documents", type=int, default=50_000)
    parser.add_argument("--store", type=Path, help="a folder in which to keep the store for the next run")
    arguments = parser.parse_args()
    texts = [row["text"] for row in islice(read_rows(arguments.data / "topics" / "webkb.jsonl.xz"), 500)]
    routes = {f"/{number}": page(f"Page {number}", text) for number, text in enumerate(texts)}
    with tempfile.TemporaryDirectory() as scratch, Server(routes) as site:
        folder = arguments.store or Path(scratch)
        with Store(folder, f"sqlite:///{folder / 'webmine.db'}") as store:
            with store.read() as connection:
                is_filled = COLLECTION in collection_sizes(connection)
            if not is_filled:
                fill(store, arguments.data, arguments.documents)
        webmine, firsts = Webmine(folder), count(0, NEW_PAGES)

        def crawl(cluster: str) -> tuple[float, float]:
            first = next(firsts)
            numbers = {"url": f"{site.url}/{{n}}", "first": first, "last": first + NEW_PAGES - 1}
            process = webmine.start_crawl(
                "iterate", collection=COLLECTION, cluster=cluster, render="never", **numbers
            )
            cost = cost_of(process)
            return cost.cpu_seconds, cost.megabytes

        crawl("yes")  # the first crawl also looks for copies among the pages that were stored directly
        costs = [(crawl("no"), crawl("yes")) for _ in range(REPEATS)]
    seconds = []
    for name, runs in zip(("cluster=no", "cluster=yes"), zip(*costs, strict=True), strict=True):
        seconds.append(median(cpu for cpu, _ in runs))
        print(f"{name:12}{seconds[-1]:6.1f} CPU s {max(megabytes for _, megabytes in runs):6.0f} MB")
    print(f"{seconds[1] / seconds[0]:.2f} times; the target is at most 2")


if __name__ == "__main__":
    main()
