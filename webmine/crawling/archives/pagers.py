"""Recognise the link or button that leads to the next page of a list."""

import re
from collections.abc import Callable, Iterator
from typing import Any

_CONTROLS = "//a[@href] | //button | //input[re:test(@type, '^submit$', 'i')]"
_SAYS_NEXT = re.compile(
    r"\W*(?:(?:go to )?(?:the )?next(?: (?:page|results|\d+)\b.*)?|older(?: \w+)?|(?:load|show) more"
    r"|more results|weiter|nächste(?: seite)?|(?:page )?suivante?|(?:página )?siguiente"
    r"|próxim[ao](?: página)?|seguinte|successiv[ao]|avanti|volgende|nästa|następna|далее|следующая"
    r"|अगला|التالي|下一页|下一頁|次へ|다음)\W*",
    re.I,
)
_NAMED_NEXT = re.compile(r"(?<![a-z])next|Next(?![a-z])")
_CALL = re.compile(r"\b(?!void\b)\w+\(")
_ARROWS = (">", "›", "→", "▶", "❯", "»", ">>")  # where there are two, the double one leads to the last page
_WORDS_IN_A_PAGER = 6


def next_controls(tree: Any, page_number: int, stays: Callable[[Any], bool]) -> Iterator[Any]:
    """Yield the elements of a parsel page that may lead to the next page, the surest first."""
    yield from tree.css("a[rel~=next], link[rel~=next]")
    yield from tree.css(f"""a[href*="'Page$Next'"], a[href*="'Page${page_number + 1}'"]""")  # ASP.NET's grids
    controls = [(control, _labels(control)) for control in tree.xpath(_CONTROLS)]
    yield from (control for control, labels in controls if any(map(_SAYS_NEXT.fullmatch, labels)))
    # The signs below are weaker, so they count only for a link that stays with this list.
    controls = [(control, labels) for control, labels in controls if stays(control)]
    for control, labels in controls:
        names = control.xpath("@class | @id | parent::li/@class | parent::span/@class").getall()
        if len(labels[0].split()) <= 2 and any(map(_NAMED_NEXT.search, names)):
            yield control
    for control, labels in controls:
        if labels[0] == str(page_number + 1) and _is_in_pager(control, page_number):
            yield control
    numbered = re.compile(
        rf"(?:[?&](?:\w*page(?:d|no|_?num(?:ber)?)?|pg)=|/page/){page_number + 1}(?:[&/#]|$)", re.I
    )
    yield from (control for control, _ in controls if numbered.search(control.attrib.get("href", "")))
    for arrow in _ARROWS:
        pointing = [control for control, labels in controls if labels[0] == arrow]
        if len({control.attrib.get("href") for control in pointing}) == 1:  # not one in every row
            yield pointing[0]


def has_scripted_next(tree: Any) -> bool:
    """Whether the page has a "next" link that only a script of its own can follow."""
    links = tree.css("a[href^='javascript:'], a[onclick], button[onclick]")
    return any(
        says_next(link)
        and _CALL.search(f"{link.attrib.get('href', '')} {link.attrib.get('onclick', '')}")
        and "disabled" not in link.get().partition(">")[0]
        for link in links
    )


def says_next(control: Any) -> bool:
    labels = _labels(control)
    is_marked = "next" in control.attrib.get("rel", "").split()
    return is_marked or any(map(_SAYS_NEXT.fullmatch, labels))


def _labels(control: Any) -> list[str]:
    others = control.xpath("@value | @aria-label | @title | .//img/@alt").getall()
    return [control.xpath("normalize-space()").get()[:100], *(label.strip()[:100] for label in others)]


def _is_in_pager(control: Any, page_number: int) -> bool:
    """Whether the link stands in a row of little but numbers, right after the present page's."""
    for holder in control.xpath("ancestor::*[position() <= 2]"):
        words = " ".join(holder.xpath("descendant::text()[position() <= 200]").getall()).split()
        numbers = " ".join(word.strip("[]()|") for word in words if word.strip("[]()|").isdecimal())
        is_in_turn = f" {page_number} {page_number + 1} " in f" {numbers} "
        if is_in_turn and sum(map(str.isalpha, words)) <= _WORDS_IN_A_PAGER:
            return True
    return False
