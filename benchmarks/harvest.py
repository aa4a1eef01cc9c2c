"""Harvest rate of the real focused spider on Wikispeedia over loopback HTTP, beside the site spider."""

import random
from html import escape
from pathlib import Path
from statistics import mean

from benchmarks.crawling import fresh_webmine
from benchmarks.datasets import argument_parser, read_rows
from tests.servers import Server

TOPICS = ("Science.Biology", "History", "Design_and_Technology", "Religion", "Music")
OTHER_TOPICS = ("Science.Chemistry", "Mathematics", "Language_and_literature", "Business_Studies", "IT")
STARTS = ("Wikipedia", "United_Kingdom", "Earth")
PAGES = 300
SETTINGS = {"CONCURRENT_REQUESTS": 16, "CONCURRENT_REQUESTS_PER_DOMAIN": 16}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--others", action="store_true", help="five topics that were not tuned on")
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
            return f"<!doctype html><title>{escape(article['title'])}</title><main>{text}</main><ul>{''.join(links)}"
        return None

    def fetched_by(spider: str, start: str, examples: list[str]) -> list[str]:
        with Server(serve) as site, fresh_webmine() as webmine:
            for number, name in enumerate(examples):
                Path(webmine.directory, "examples").mkdir(exist_ok=True)
                Path(webmine.directory, "examples", f"{number}.txt").write_text(articles[name]["text"])
            given = {"examples": webmine.directory / "examples"} if examples else {}
            url = f"{site.url}/{numbers[start]}"
            webmine.crawl(spider, SETTINGS, url=url, max_pages=PAGES, cluster="no", **given)
            return [names[int(path[1:])] for path in site.fetched()[:PAGES]]

    breadth_first = [fetched_by("site", start, []) for start in STARTS]
    rates = []
    for topic in OTHER_TOPICS if options.others else TOPICS:
        on_topic = {
            n for n in names if any(f".{topic}." in f".{category}." for category in articles[n]["categories"])
        }
        crawls = [fetched_by("focused", s, random.Random(s).sample(sorted(on_topic), 10)) for s in STARTS]
        rates.append(
            [mean(len(on_topic.intersection(c)) / PAGES for c in runs) for runs in (crawls, breadth_first)]
        )
        print(f"{topic:24} focused {rates[-1][0]:.3f}  breadth-first {rates[-1][1]:.3f}", flush=True)
    print("{:24} focused {:.3f}  breadth-first {:.3f}".format("mean", *map(mean, zip(*rates, strict=True))))


if __name__ == "__main__":
    main()
