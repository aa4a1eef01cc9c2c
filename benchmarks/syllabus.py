"""CPU time and peak memory of 220 keywords of 15 results each, from a loopback engine, with real pages."""

import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from benchmarks.crawling import SAVED_PAGES, cost_of
from benchmarks.datasets import argument_parser, read_rows
from tests.commands import Webmine
from tests.servers import Server
from tests.spiders.helpers import searx
from webmine.outcomes import describe_counts
from webmine.text.tokens import tokenize

KEYWORDS, RESULTS = 220, 15
TARGET_MEGABYTES, TARGET_TIMES = 800, 2


class Peer(Webmine):
    """Another checkout, run by its own virtual environment."""

    def __init__(self, directory: str, checkout: Path) -> None:
        super().__init__(directory)
        self._checkout = checkout.resolve()

    def _start(self, module, arguments):
        command = [self._checkout / ".venv/bin/python", "-m", module, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self._checkout, env=self.environment, **pipes)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--peer", type=Path, help="a checkout of release 1.0, with its .venv")
    parser.add_argument("--keywords", type=int, default=KEYWORDS, help="search only this many")
    options = parser.parse_args()
    saved = list(read_rows(options.data / "pages/wcxb.jsonl.xz"))
    openings = (" ".join(tokenize(row["title"] or "")[:3]) for row in saved)
    keywords = list(dict.fromkeys(filter(None, openings)))[: options.keywords]

    def page(asked):
        number = asked.path.rpartition("/")[2]
        return saved[int(number)]["html"] if number.isdigit() else None

    def results(keyword: str) -> list[str]:
        """No two keywords share an address, so every result is a fetch."""
        numbers = random.Random(keyword).sample(range(len(saved)), RESULTS)
        return [f"{site.url}/{quote(keyword)}/{number}" for number in numbers]

    def measure(name: str, webmine: Webmine) -> float:
        listing = webmine.directory / "keywords.txt"
        listing.write_text("\n".join(keywords), encoding="utf-8")
        given = {"keywords": listing, "engine": "searxng", "engine_url": engine.url, **SAVED_PAGES}
        cost = cost_of(webmine.start_crawl("search", results=RESULTS, **given))
        print(f"{name}: {cost.cpu_seconds:.0f} CPU s; peak of {cost.megabytes:.0f} MB", flush=True)
        outcomes = Counter(row["outcome"] for row in webmine.export("results"))
        print(f"  {len(keywords)} keywords, {outcomes.total():,} results: {describe_counts(outcomes)}")
        return cost.cpu_seconds

    print(f"Targets: under {TARGET_MEGABYTES} MB, and at most {TARGET_TIMES} times the CPU of release 1.0.")
    with Server(page) as site, Server({"/search": searx(results)}) as engine:
        with tempfile.TemporaryDirectory() as folder:
            ours = measure("webmine", Webmine(folder))
        if options.peer:
            with tempfile.TemporaryDirectory() as folder:
                print(f"{ours / measure('peer', Peer(folder, options.peer)):.2f} times the peer's CPU")


if __name__ == "__main__":
    main()
