"""How often the title and the published date of wcxb's pages are right, with htmldate beside it."""

from collections import Counter

from htmldate import find_date

from benchmarks.datasets import argument_parser, read_rows
from benchmarks.training.labels import WORD
from webmine.pages.html import read_html
from webmine.pages.metadata.published import parse_date


def main() -> None:
    data_folder = argument_parser(__doc__).parse_args().data
    right: Counter[tuple[str, bool]] = Counter()
    pages: Counter[bool] = Counter()
    titles = []
    for row in read_rows(data_folder / "pages" / "wcxb.jsonl.xz"):
        html, url = row["html"], row["url"] or ""
        document = read_html(html, url)
        if row["title"]:
            titles.append(WORD.findall(document.title.lower()) == WORD.findall(row["title"].lower()))
        truth = parse_date(row["published"] or "")
        if row["published"] and not truth:
            continue  # the label names no day
        pages[bool(truth)] += 1
        right["webmine", bool(truth)] += document.published == truth
        for name, extensive in (("htmldate, fast", False), ("htmldate", True)):
            found = find_date(html, url=url or None, original_date=True, extensive_search=extensive)
            right[name, bool(truth)] += parse_date(found or "") == truth
    print(f"Title word for word: {sum(titles) / len(titles):.3f} of {len(titles)} pages")
    print(f"{'':16}{f'right day ({pages[True]})':>18}{f'rightly none ({pages[False]})':>22}")
    for name in dict.fromkeys(name for name, _ in right):
        print(f"{name:16}{right[name, True] / pages[True]:18.3f}{right[name, False] / pages[False]:22.3f}")


if __name__ == "__main__":
    main()
