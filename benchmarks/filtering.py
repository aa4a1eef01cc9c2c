"""Plant an unliked word in one marked block at a time, and see what the filter takes away."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.datasets import argument_parser, read_rows
from benchmarks.training.folds import FOLDS, fold_of
from benchmarks.training.segments import fit, load_pages
from webmine.pages.content.main_text import find_content, text_roles
from webmine.pages.content.segments import attach_links_and_images, divide, make_spans
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.segments import judge_layout
from webmine.pages.filter.showing import filter_html, filter_layout
from webmine.pages.html import Layout
from webmine.pages.markup.dom import Dom
from webmine.pages.markup.dom_blocks import find_blocks
from webmine.pages.markup.parsing import parse_html
from webmine.pages.metadata.head import read_head
from webmine.pages.trees import Trees

WORD = "zorblax"
PROFILE = Profile(unlike=(WORD,))


class Trial(NamedTuple):
    is_gone: bool
    kept: float  # of the other blocks' characters
    accuracy: float  # the planted block is missed if the word is left
    harsh_accuracy: float  # it is missed if most of its text is left


def marked_blocks(dom: Dom) -> NDArray:
    """For each text, the innermost marked element around it, or 0."""
    truth = np.zeros(len(dom.texts), int)
    for element, attributes in enumerate(dom.attributes):
        if "data-block" in attributes:
            truth[dom.text_start[element] : dom.text_end[element]] = element
    return truth


def planted(html: str, text: int) -> str:
    """The page without its marks, and with the word after the given text."""
    dom = parse_html(html)
    for node in dom.tree.css("[data-block], [data-block-type]"):
        for name in {"data-block", "data-block-type"}.intersection(node.attributes):
            del node.attrs[name]
    dom.text_nodes[text].insert_after(f" {WORD} ")
    return dom.tree.html or ""


def layout_by(model: Trees, html: str) -> Layout:
    dom = parse_html(html)
    head, blocks = read_head(dom), find_blocks(dom)
    content = find_content(blocks, head)
    spans = make_spans(blocks, *divide(blocks, content, model))
    return Layout(dom, "", head, attach_links_and_images(dom, spans), text_roles(blocks, content, head))


def scored(truth: NDArray, chars: NDArray, block: int, is_shown: NDArray, is_gone: bool) -> Trial:
    """Another block is a false positive when most of its text is gone."""
    blocks = np.unique(truth[truth > 0])
    left, size = np.bincount(truth, chars * is_shown), np.bincount(truth, chars)
    others = blocks[blocks != block]
    false_positives = (2 * left[others] < size[others]).sum()
    errors = false_positives + np.array([not is_gone, 2 * left[block] > size[block]])
    return Trial(is_gone, left[others].sum() / size[others].sum(), *(1 - errors / len(blocks)))


def trials(html: str, model: Trees, rng: np.random.Generator, most: int | None) -> Iterator[dict[str, Trial]]:
    html = parse_html(html).tree.html or ""  # so that writing it out again moves no text
    dom = parse_html(html)
    truth, chars = marked_blocks(dom), np.diff(dom.chars_before)
    blocks = np.unique(truth[truth > 0])
    for block in rng.permutation(blocks)[:most] if len(blocks) > 1 else ():
        text = rng.choice(np.flatnonzero(truth == block))
        page = planted(html, text)
        layout = layout_by(model, page)
        assert len(layout.dom.texts) == len(truth)
        by_page, by_segment, by_filter = np.zeros((3, len(truth)), bool)
        for span in layout.spans:
            by_segment[span.texts.start : span.texts.stop] = text not in span.texts
        for span, verdict in judge_layout(layout, PROFILE):
            by_filter[span.texts.start : span.texts.stop] = verdict.is_shown
        is_gone = WORD not in filter_layout(layout, page, PROFILE).html.lower()
        yield {
            "block the page": scored(truth, chars, block, by_page, True),
            "block the segment": scored(truth, chars, block, by_segment, True),
            "webmine": scored(truth, chars, block, by_filter, is_gone),
        }


def untouched(pages: list[str]) -> str:
    """What merely making a page safe costs."""
    started = time.process_time()
    filtered = [filter_html(html, "", PROFILE).html for html in pages]
    milliseconds = 1000 * (time.process_time() - started) / len(pages)
    before, after = (
        [Counter("".join(parse_html(html).text_of(0).split())) for html in each] for each in (pages, filtered)
    )
    kept = np.mean([(old & new).total() / old.total() for old, new in zip(before, after, strict=True) if old])
    return f"With nothing planted, {kept:.4f} of the text is kept, at {milliseconds:.0f} CPU ms a page."


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--most", type=int, help="plant in only so many blocks of each page")
    options = parser.parse_args()
    data = options.data
    marked = list(load_pages(data))
    models = [fit([page for page in marked if fold_of(page.site) != fold]) for fold in range(FOLDS)]
    rows, rng = list(read_rows(data / "segments" / "blocks.jsonl.xz")), np.random.default_rng(0)
    by_page = [list(trials(row["html"], models[fold_of(row["id"])], rng, options.most)) for row in rows]
    by_page = list(filter(None, by_page))
    print(f"{sum(map(len, by_page)):,} plantings in {len(by_page)} pages; the mean of the pages' means.")
    print(f"{'':18}" + "".join(f"{name:>16}" for name in Trial._fields))
    for method in by_page[0][0]:
        means = np.mean([np.mean([trial[method] for trial in page], axis=0) for page in by_page], axis=0)
        print(f"{method:18}" + "".join(f"{mean:16.4f}" for mean in means))
    print(untouched([row["html"] for row in rows]))


if __name__ == "__main__":
    main()
