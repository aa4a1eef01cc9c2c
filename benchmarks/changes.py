"""False and missed changes on real pages, and the time to compare very long texts.

python -m benchmarks.changes [DATA] [--pages 200] [--skip 0]
"""

import argparse
import json
import lzma
import random
import re
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from webmine.crawling.workers.page_work import read_fetched
from webmine.features.changes.comparing import Wording, compare
from webmine.outcomes import NotRead
from webmine.pages.sources import ReadingOptions
from webmine.text.differences.edits import find_edits

ADVERTS = ("Cheap flights to Rome, this week only.", "Try our new running shoes free for a month and save.")
AGE = re.compile(r"\b(\d\d?)( (?:minute|hour|day|week|month)s? ago)")
FIGURE = re.compile(r"(?<= )[a-z]{2,} [$£€]?\d[\d,]*(?= [a-z]{2,} [a-z])")


def read(url: str, html: str) -> Wording:
    page = read_fetched(html.encode(errors="replace"), url, "text/html; charset=utf-8", ReadingOptions()).page
    return Wording(page.title, page.text, page.source)


def on_day(html: str, day: int) -> str:
    """The page with that day's advert, counter, token and ages."""
    html = AGE.sub(lambda age: f"{int(age[1]) + day}{age[2]}", html)
    html = html.replace("</h1>", f"</h1><p>Updated {day + 2} days ago</p>", 1)
    furniture = (
        f'<aside class="advert"><a href="/offer/{day}">{ADVERTS[day]}</a></aside>'
        f'<footer>Visitors: {1041 + day}<input type="hidden" name="csrf" value="9f8a7b6c{day}"></footer>'
    )
    return html.replace("</body>", f"{furniture}</body>")


def measure_pages(data: Path, skip: int, pages: int) -> None:
    counts: Counter[str] = Counter()
    with lzma.open(data / "pages/wcxb.jsonl.xz", "rt") as lines:
        for row in map(json.loads, islice(lines, skip, skip + pages)):
            url, first, second = row["url"], on_day(row["html"], 0), on_day(row["html"], 1)
            try:
                old, new = read(url, first), read(url, second)
            except NotRead:
                continue
            counts["pages"] += 1
            counts["with another text"] += old.text != new.text
            if edits := compare(url, old, new).edits:
                counts["false changes"] += 1
                print("false:", url, [(edit.removed[:120], edit.added[:120]) for edit in edits[:2]])
            figures = [found for found in FIGURE.findall(new.text) if second.count(found) == 1]
            if (
                figures
                and (edited := read(url, second.replace(figures[0], f"{figures[0]}7"))).text != new.text
            ):
                counts["with a figure edited"] += 1
                if not any(f"{figures[0]}7" in edit.added for edit in compare(url, old, edited).edits):
                    counts["missed"] += 1
                    print("missed:", url, figures[0])
    print(dict(counts))


def measure_long_texts() -> None:
    rng = random.Random(0)
    old = [f"Sentence {n} of a very long page says {rng.random()}." for n in range(100_000)]
    rows = [rng.choice(["Yes", "No", "Open", "Closed"]) for _ in old]
    cases = {
        "20 edits": (old, [line + " Or not." * (n % 5000 == 0) for n, line in enumerate(old)]),
        "rewritten": (old, [line.replace("says", "said") for line in old]),
        "shuffled": (old, rng.sample(old, len(old))),
        "4 distinct lines, 20 edits": (rows, ["Yes" if n % 5000 == 0 else row for n, row in enumerate(rows)]),
    }
    for name, sides in cases.items():
        before, after = map("\n".join, sides)
        start = time.process_time()
        edits = find_edits(before, after)
        print(f"100,000 lines, {name}: {len(edits)} places, {time.process_time() - start:.1f} CPU s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--skip", type=int, default=0)
    given = parser.parse_args()
    measure_pages(given.data, given.skip, given.pages)
    measure_long_texts()
