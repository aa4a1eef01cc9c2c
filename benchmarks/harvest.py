"""Harvest rate of the real focused spider on Wikispeedia over loopback HTTP, beside the site spider."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from html import escape
from statistics import mean

from benchmarks.crawling import fresh_webmine
from benchmarks.datasets import argument_parser, read_rows
from tests.servers import Server

TOPICS = ("Science.Biology", "History", "Design_and_Technology", "Religion", "Music")
OTHER_TOPICS = ("Science.Chemistry", "Mathematics", "Language_and_literature", "Business_Studies", "IT")
STARTS = ("Wikipedia", "United_Kingdom", "Earth")
PAGES, EXAMPLES = 300, 10
SETTINGS = {
    "CONCURRENT_REQUESTS": 16,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "WEBMINE_WORKERS": 1,
    "WEBMINE_READ_TIMEOUT": 600,
}
_LINE = "{:24} focused {:.3f}  breadth-first {:.3f}"


def is_about(topic: str, categories: list[str]) -> bool:
    return any(f".{topic}." in f".{category}." for category in categories)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--jobs", type=int, default=2, help="crawls to run at a time")
    options = parser.parse_args()
    articles = {row["id"]: row for row in read_rows(options.data / "graph/wikispeedia.jsonl.xz")}
    names = list(articles)
    numbers = {name: number for number, name in enumerate(names)}  # so that addresses give no hint

    def serve(asked):
        if asked.path[1:].isdigit():
            article = articles[names[int(asked.path[1:])]]
            links = [
                f'<li><a href="/{numbers[to]}">{escape(articles[to]["title"])}</a>' for to in article["links"]
            ]
            text = "".join(f"<p>{escape(part)}" for part in article["text"].split("\n\n"))
            return f"<title>{escape(article['title'])}</title><main>{text}</main><ul>{''.join(links)}"
        return None

    members = {
        topic: sorted(name for name in names if is_about(topic, articles[name]["categories"]))
        for topic in (*TOPICS, *OTHER_TOPICS)
    }

    def fetched(topic: str | None, start: str) -> set[str]:
        """By the focused spider, or by the site spider if there is no topic."""
        with Server(serve) as site, fresh_webmine() as webmine:
            given = {"url": f"{site.url}/{numbers[start]}", "max_pages": PAGES, "cluster": "no"}
            if topic:
                folder = given["examples"] = webmine.directory / "examples"
                folder.mkdir()
                for name in random.Random(start).sample(members[topic], EXAMPLES):
                    (folder / f"{numbers[name]}.txt").write_text(articles[name]["text"], encoding="utf-8")
            crawl = webmine.start_crawl("focused" if topic else "site", SETTINGS, **given)
            _, said = crawl.communicate()
            if crawl.returncode:
                raise SystemExit(said)
            return {names[int(path[1:])] for path in site.fetched()[:PAGES]}

    with ThreadPoolExecutor(options.jobs) as pool:
        crawls = {topic: pool.map(partial(fetched, topic), STARTS) for topic in (None, *members)}
        breadth_first = list(crawls[None])
        for topics in (TOPICS, OTHER_TOPICS):
            rates = []
            for topic in topics:
                both = crawls[topic], breadth_first
                rates.append([mean(len(run & set(members[topic])) / PAGES for run in runs) for runs in both])
                print(_LINE.format(topic, *rates[-1]), flush=True)
            print(_LINE.format("Mean", *map(mean, zip(*rates, strict=True))), flush=True)


if __name__ == "__main__":
    main()
