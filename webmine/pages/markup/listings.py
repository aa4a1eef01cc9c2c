"""The bullets and table rows of a page whose order says nothing."""

from itertools import groupby

from webmine.pages.markup.dom import Dom


def unordered_listings(dom: Dom) -> list[list[list[str]]]:
    """Each run of such neighbours, outermost first, with the texts of each entry."""
    listings = []
    for parent in dom.find("ul", "menu", "table", "tbody"):
        entries = [child for child in dom.children(parent) if dom.text_end[child] > dom.text_start[child]]
        for can_move, run in groupby(entries, lambda entry: _can_move(dom, entry)):
            texts = [dom.texts[dom.text_start[entry] : dom.text_end[entry]] for entry in run]
            if can_move and len(texts) > 1:
                listings.append(texts)
    return listings


def _can_move(dom: Dom, entry: int) -> bool:
    """A row of headings, or one with a merged cell, speaks for the rows below it."""
    if dom.tags[entry] != "tr":
        return dom.tags[entry] == "li"
    cells = dom.children(entry)
    spans = {dom.attributes[cell].get(name) or "1" for cell in cells for name in ("rowspan", "colspan")}
    return spans == {"1"} and any(dom.tags[cell] == "td" for cell in cells)
