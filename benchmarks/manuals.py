"""Reading lists from real manuals: is a right page high, and does a topic that is not covered get none?"""

import argparse
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.crawling import fresh_webmine
from tests.commands import Webmine
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.store.database import Collection, Store
from webmine.text.meaning.model import DEFAULT_MODEL, ModelNames

MANUALS = tomllib.loads(Path(__file__).with_name("manual_topics.toml").read_text(encoding="utf-8"))
TARGET_FOUND = 18


def search(webmine: Webmine, name: str) -> None:
    """Import a manual, and search it for its topics."""
    webmine.run("import", *sorted(Path(MANUALS[name]["folder"]).rglob("*.html")), "--collection", name)
    listing = webmine.directory / f"{name}.txt"
    listing.write_text("\n".join([*MANUALS[name]["topics"], *MANUALS[name]["uncovered"]]), encoding="utf-8")
    webmine.crawl("search", keywords=listing, source=name, cluster="no")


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
        # The engine ranks by words, and the same results are judged without the model and with it.
        with fresh_webmine(WEBMINE_MODEL="none") as webmine:
            search(webmine, name)
            report("by words alone", name, webmine.export("results", "search"), options.show)
            with Store(webmine.directory) as store:
                if warnings := assign_tiers(
                    Collection(store, "search"), model_names=ModelNames(DEFAULT_MODEL)
                ):
                    print(*warnings, sep="\n")
            report("with the model", name, webmine.export("results", "search"), options.show)


if __name__ == "__main__":
    main()
