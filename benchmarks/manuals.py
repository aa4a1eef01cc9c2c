"""Reading lists from real manuals: is a right page high, and does a topic that is not covered get none?"""

import argparse
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.crawling import fresh_webmine
from tests.commands import Webmine

MANUALS = tomllib.loads(Path(__file__).with_name("manual_topics.toml").read_text(encoding="utf-8"))
TARGET_FOUND = 18


def search(webmine: Webmine, name: str, collection: str, model: str) -> list[dict[str, Any]]:
    """The results for a manual's topics, which are searched in the collection that it was imported to."""
    listing = webmine.directory / f"{name}.txt"
    listing.write_text("\n".join([*MANUALS[name]["topics"], *MANUALS[name]["uncovered"]]), encoding="utf-8")
    given = {"keywords": listing, "source": name, "collection": collection, "cluster": "no"}
    webmine.crawl("search", {"WEBMINE_MODEL": model}, **given)
    return webmine.export("results", collection)


def report(label: str, name: str, rows: list[dict[str, Any]], show: bool) -> None:
    topics, uncovered = MANUALS[name]["topics"], MANUALS[name]["uncovered"]
    high = defaultdict(list)
    for row in rows:
        if row["tier"] == "high":
            high[row["keyword"]].append(row)
    missed = [
        topic
        for topic, right in topics.items()
        if not any(row["url"].endswith(f"/{page}") for row in high[topic] for page in right)
    ]
    wrong = [topic for topic in uncovered if high[topic]]
    size = sum(len(high[topic]) for topic in topics) / len(topics)
    print(
        f"{name}, {label}: a right page is high for {len(topics) - len(missed)} of {len(topics)} "
        f"(target: {TARGET_FOUND}), with {size:.1f} high pages a topic; missed: {missed}; "
        f"not covered, yet with a high page: {wrong}"
    )
    for topic, found in high.items() if show else ():
        print(f"  {topic}", *(f"    {row['passage_url']}  {row['reason']}" for row in found), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manual", action="append", choices=MANUALS, help="only this one; may be repeated")
    parser.add_argument("--show", action="store_true", help="print the high pages")
    options = parser.parse_args()
    for name in options.manual or MANUALS:
        with fresh_webmine() as webmine:
            pages = sorted(Path(MANUALS[name]["folder"]).rglob("*.html"))
            webmine.run("import", *pages, "--collection", name)
            report("with the model", name, search(webmine, name, "meaning", ""), options.show)
            report("by words alone", name, search(webmine, name, "words", "none"), options.show)


if __name__ == "__main__":
    main()
