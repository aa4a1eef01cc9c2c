"""How often the title, date and author of wcxb's pages are right, beside htmldate and trafilatura.

Titles and dates come from weights fitted on other sites. No site of the measured authors was fitted on.
"""

from collections import Counter
from typing import Any

from benchmarks.datasets import argument_parser
from benchmarks.training.folds import FOLDS, fold_of, site_of
from benchmarks.training.metadata import (
    IS_RIGHT,
    Labelled,
    author_labels,
    fit,
    labelled_pages,
    mentions_in,
    name_words,
    training_examples,
)
from webmine.pages.metadata.mentions import likeliest
from webmine.pages.metadata.published import likeliest_date, parse_date

Pages = list[tuple[Labelled, dict[str, Any]]]


def verdict(found: str, truth: str) -> str:
    """An author is right if the words of all the names are, and partly right if some are missing or added."""
    words, wanted = name_words(found), name_words(truth)
    if not words:
        return "missed" if wanted else "rightly none"
    return "right" if words == wanted else "partly right" if len(words & wanted) > 1 else "wrong"


def score_titles_and_dates(pages: Pages, examples: dict[str, Any]) -> None:
    right: dict[str, list[bool]] = {"title": [], "day": [], "none": []}
    for fold in range(FOLDS):
        titles, dates = (
            fit([each for each in examples[model] if fold_of(each.site) != fold])
            for model in ("titles", "dates")
        )
        for (key, url, _, truth), mentions in pages:
            if fold_of(site_of(url) or key) != fold:
                continue
            if "titles" in truth:
                title = likeliest(mentions["titles"], titles, 0) or ""
                right["title"].append(IS_RIGHT["titles"](title, truth["titles"]))
            if "dates" in truth:
                day = likeliest_date(mentions["dates"], dates)
                right["day" if truth["dates"] else "none"].append(day == truth["dates"])
    for name, verdicts in right.items():
        print(f"webmine, right {name}: {sum(verdicts) / len(verdicts):.3f} of {len(verdicts)}")


def score_authors(pages: Pages, weights: dict[str, float]) -> None:
    from trafilatura import extract_metadata

    for part in ("seen", "unseen"):
        labels, ours, theirs = author_labels()[part], Counter[str](), Counter[str]()
        for page, mentions in (each for each in pages if each[0].key in labels):
            ours[verdict(" ".join(likeliest(mentions["authors"], weights) or ()), labels[page.key])] += 1
            theirs[verdict(extract_metadata(page.html, page.url).author or "", labels[page.key])] += 1
        print(f"Authors, {part}\n  webmine: {dict(ours)}\n  trafilatura: {dict(theirs)}")


def score_htmldate(pages: Pages) -> None:
    from htmldate import find_date

    for extensive in (False, True):
        right: dict[str, list[bool]] = {"day": [], "none": []}
        for _, url, html, truth in (page for page, _ in pages if "dates" in page.truth):
            found = find_date(html, url=url or None, original_date=True, extensive_search=extensive)
            right["day" if truth["dates"] else "none"].append(parse_date(found or "") == truth["dates"])
        print(
            f"htmldate, {extensive=}:",
            {name: round(sum(each) / len(each), 3) for name, each in right.items()},
        )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--htmldate", action="store_true", help="also run htmldate, which is slow")
    options = parser.parse_args()
    pages = [(page, mentions_in(page.html, page.url)) for page in labelled_pages(options.data)]
    examples = training_examples(pages)
    score_titles_and_dates(pages, examples)
    score_authors(pages, fit(examples["authors"]))
    if options.htmldate:
        score_htmldate(pages)


if __name__ == "__main__":
    main()
