"""Find the containers of the main text, and keep what lies in them unless there is a reason to drop it.

The verdicts on single blocks say where the main text is. Taken alone, they leave holes in it.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from webmine.pages.content.features import Floats
from webmine.pages.content.furniture import Boxes
from webmine.pages.markup.dom import Flags, Ints
from webmine.pages.markup.dom_blocks import DomBlocks
from webmine.pages.markup.marks import FURNITURE, Mark

_NOT_TEXT = FURNITURE & ~Mark.NAVIGATION | Mark.FORM | Mark.CONTROL | Mark.HIDDEN | Mark.NOSCRIPT
_ADVERT_WORDS = frozenset({"ad", "ads", "advert", "adverts", "advertisement"})
_DOUBT = 0.5  # what a rejected block counts for, beside an accepted one, in the choice of a container
_POSSIBLE = 0.15  # a probability
_BLOCKS_A_NAME = 16  # or more, in a document that is built alike throughout
_NOISY_NAME = -0.3  # a learned score
_MANY_LINKS = 0.25  # as a share of the text
_KEPT_OF_A_THREAD = 0.3
_BUILT_ALIKE = 0.5  # the share of a section's text that is in blocks of the usual kinds
_MOST_CONTAINERS = 8
_RUNS_OF_A_SERIES = 20
_CODE_OF_A_MANUAL = 3  # elements

# In characters of prose.
_LONG = 10_000  # a container with this much is a document, whose lists of links are part of it
_SUBSTANTIAL = 1_000  # enough for a document that has code
_SHORTEST_ARTICLE = 300


class _Reasons(NamedTuple):
    """What speaks against each block, from the strongest reason to the weakest."""

    not_text: Flags  # it is in a sidebar, an advert, a form, a comment or the like, or is hidden
    menu: Flags
    odd_links: Flags  # it is in a box with many links and an odd name
    odd_name: Flags  # it is in a box with a class that noise has on other sites


def fill_containers(
    blocks: DomBlocks,
    boxes: Boxes,
    accepted: Flags,
    size: Floats,
    name_scores: Floats | None = None,
    likely: Floats | None = None,
) -> Flags:
    """The accepted blocks and those that belong with them.

    `size` and `likely` have an entry for each block, and `name_scores` one for each of `blocks.names`.
    """
    accepted = _without_adverts(blocks, boxes, accepted)
    linked = blocks.link_chars / np.maximum(blocks.chars, 1)
    reasons = _find_reasons(blocks, boxes, accepted, name_scores)
    noise = reasons.not_text | reasons.menu | reasons.odd_links
    sound = (linked <= 0.5) & ~reasons.odd_name
    prose = size * (1 - linked) * ~noise
    gain = np.where(accepted, size, np.where(noise, -size, _DOUBT * size * (1 - 2 * linked)))
    added, familiar = np.zeros_like(accepted), _familiar(blocks, accepted)
    is_possible = True if likely is None else (likely >= _POSSIBLE) | blocks.dom.preformatted[blocks.start]
    for container in _containers(blocks, gain):
        inside = slice(blocks.first[container], blocks.last[container])
        length = prose[inside].sum()
        is_manual = length >= _SUBSTANTIAL and _has_code(blocks, inside)
        if is_manual or (length >= _LONG and (likely is None or _is_regular(blocks, inside))):
            furniture = reasons.not_text | reasons.menu
            usual = _styled_like(blocks, _amid(accepted, inside) & ~furniture)
            usual = (usual | _code(blocks) if is_manual else usual) & ~furniture
            inside = _widened(blocks, container, usual)
            runs = np.count_nonzero(np.diff(reasons.odd_links[inside])) // 2
            if is_manual or runs >= _RUNS_OF_A_SERIES:  # such as signatures, or the names of speakers
                noise[inside] = furniture[inside]
            contents = (_lead_to_sections(blocks) & (linked > 0.5) & ~reasons.not_text)[inside]
            added[inside] = _body(accepted[inside], prose[inside]) | contents
            added[inside] |= (sound | familiar | (usual & is_manual))[inside]
            noise[inside] &= ~contents
        else:
            body = _body(accepted[inside], (prose * sound)[inside]) | familiar[inside]
            added[inside] = body & (sound & is_possible)[inside]
        if boxes.misnamed.any():
            added[inside] |= blocks.under(boxes.misnamed)[inside]
    added |= blocks.marked(Mark.PANEL) & blocks.marked(Mark.MAIN | Mark.ARTICLE)
    content = _whole_tables(blocks, accepted | (added & ~noise))
    return accepted | _with_headings(blocks, content, ~noise)


def _without_adverts(blocks: DomBlocks, boxes: Boxes, accepted: Flags) -> Flags:
    """Amid much prose, the classifier may accept a small box that calls itself an advert."""
    marked = np.flatnonzero(boxes.marks & Mark.ADVERT.value).tolist()
    named = [each for each in marked if _ADVERT_WORDS.intersection(blocks.names[blocks.name_of[each]])]
    if not named:
        return accepted
    kept = blocks.sum_under(blocks.chars * accepted)
    is_advert = np.zeros_like(boxes.whole)
    is_advert[named] = 10 * kept[named] < kept[0]
    remaining = accepted & ~blocks.under(is_advert)
    return remaining if 2 * blocks.chars @ remaining > kept[0] else accepted  # not on a page of small ads


def _find_reasons(blocks: DomBlocks, boxes: Boxes, accepted: Flags, name_scores: Floats | None) -> _Reasons:
    kept = blocks.sum_under(blocks.chars * accepted)
    is_minor = 2 * kept < kept[0]  # a wrapper round the main text is no reason, whatever its name
    marks = boxes.marks * is_minor
    odd = is_minor & _oddly_named(blocks, boxes, kept, name_scores)
    lengths, linked = blocks.dom.text_lengths(), blocks.dom.link_lengths()
    has_many_links = (linked > _MANY_LINKS * lengths) & (lengths - linked < _SUBSTANTIAL)
    is_prose = ~blocks.dom.preformatted[blocks.start]
    return _Reasons(
        not_text=blocks.under(marks & _NOT_TEXT.value > 0) | _comments(blocks, boxes, accepted),
        menu=blocks.under(marks & Mark.NAVIGATION.value > 0),
        odd_links=blocks.under(odd & has_many_links) & is_prose,
        odd_name=blocks.under(odd) & is_prose,
    )


def _is_regular(blocks: DomBlocks, inside: slice) -> bool:
    """A statute or a transcript repeats a few kinds of element. An article amid boxes and offers does not."""
    is_inside = (blocks.first >= inside.start) & (blocks.last <= inside.stop)
    names = set(map(blocks.names.__getitem__, blocks.name_of[is_inside].tolist()))
    return bool(inside.stop - inside.start >= _BLOCKS_A_NAME * len({name[:2] for name in names}))


def _has_code(blocks: DomBlocks, inside: slice) -> bool:
    code = blocks.dom.text_start[blocks.dom.has_tag(("pre", "code", "tt"))]
    is_inside = (code >= blocks.start[inside.start]) & (code < blocks.end[inside.stop - 1])
    return bool(np.count_nonzero(is_inside) >= _CODE_OF_A_MANUAL)


def _code(blocks: DomBlocks) -> Flags:
    """The blocks that are code by their tag or their class."""
    is_named = np.array(["code" in name for name in blocks.names])
    return blocks.marked(Mark.CODE) | is_named[blocks.name_of[blocks.element]]


def _comments(blocks: DomBlocks, boxes: Boxes, accepted: Flags) -> Flags:
    """Comments on an article are noise. Those of a thread are what the page is for."""
    comments = blocks.under(boxes.marks & Mark.COMMENT.value > 0)
    kept = blocks.chars * accepted
    is_article = kept @ ~comments >= _SHORTEST_ARTICLE
    return comments & (is_article and kept @ comments <= _KEPT_OF_A_THREAD * (blocks.chars @ comments))


def _oddly_named(blocks: DomBlocks, boxes: Boxes, kept: Ints, name_scores: Floats | None) -> Flags:
    """The elements with the classes that noise has on other sites, and that little accepted text has here."""
    if name_scores is None:
        return np.zeros_like(boxes.whole)
    has_class = np.fromiter(map(len, blocks.names), np.intp, len(blocks.names)) > 1
    kept_by_name, all_by_name = (
        np.bincount(blocks.name_of, each, len(has_class)) for each in (kept, blocks.dom.text_lengths())
    )
    is_odd = ((name_scores < _NOISY_NAME) & has_class & (3 * kept_by_name <= all_by_name))[blocks.name_of]
    return is_odd & boxes.whole & ~boxes.cleared & ~blocks.dom.has_tag(("dl", "table", "pre"))


def _containers(blocks: DomBlocks, gain: Floats) -> list[int]:
    """The element that gains most, and others beside it that gain much."""
    gains = blocks.sum_under(gain)
    found: list[int] = []
    while len(found) < _MOST_CONTAINERS:
        best = int(gains.argmax())
        if found and gains[best] < _SUBSTANTIAL:
            break
        found.append(best)
        gains[(blocks.first < blocks.last[best]) & (blocks.last > blocks.first[best])] = 0
    return found


def _widened(blocks: DomBlocks, container: int, usual: Flags) -> slice:
    """The blocks of a container and of the sections beside it that are built like its own."""
    lengths, like = blocks.sum_under(blocks.chars), blocks.sum_under(blocks.chars * usual)
    while (parent := blocks.dom.parent[container]) >= 0:
        if like[parent] - like[container] < _BUILT_ALIKE * (lengths[parent] - lengths[container]):
            break
        container = parent
    return slice(blocks.first[container], blocks.last[container])


def _amid(accepted: Flags, inside: slice) -> Flags:
    """The blocks from a container's first accepted one to its last."""
    chosen = np.zeros_like(accepted)
    if len(places := inside.start + np.flatnonzero(accepted[inside])):
        chosen[places[0] : places[-1] + 1] = True
    return chosen


def _body(accepted: Flags, prose: Floats) -> Flags:
    """All of a container but a short opening or end that was rejected, as bylines and tags are."""
    places = accepted.nonzero()[0]
    body = np.ones(len(accepted), bool)
    for edge in (slice(places[0]), slice(places[-1] + 1, None)) if len(places) else (slice(None),):
        body[edge] = prose[edge].sum() >= _SUBSTANTIAL
    return body


def _whole_tables(blocks: DomBlocks, content: Flags) -> Flags:
    """A table of data that is mostly kept is kept with its header and every row."""
    if not (tables := blocks.dom.tables):
        return content
    chosen = np.zeros(len(blocks.first), bool)
    chosen[tables] = blocks.sum_under(blocks.chars * (2 * content - 1))[tables] > 0
    return content | (blocks.under(chosen) & ~blocks.marked(Mark.HIDDEN))


def _with_headings(blocks: DomBlocks, content: Flags, eligible: Flags) -> Flags:
    """A heading or a term comes and goes with the text under it. The headline is in the title already."""
    heading = blocks.marked(Mark.HEADING) | (blocks.dom.has_tag(["dt"])[blocks.element] & ~content)
    count = len(blocks)
    headed = np.minimum.accumulate(np.where(heading, count, np.arange(count))[::-1])[::-1]
    is_headline = blocks.marked(Mark.TITLE) & (content.cumsum() == 0)
    is_wanted = content | (eligible & ~is_headline & (headed - np.arange(count) <= 2))
    return np.where(heading, is_wanted & np.append(content, False)[headed], content)


def _lead_to_sections(blocks: DomBlocks) -> Flags:
    """The blocks with a link to a section, as the lines of a table of contents are."""
    dom = blocks.dom
    chosen = np.zeros(len(blocks) + 1, bool)
    links = [each for each in dom.link_elements if "#" in (dom.attributes[each]["href"] or "")[:-1]]
    chosen[blocks.start.searchsorted(dom.text_start[links], "right") - 1] = True
    return chosen[:-1]


def _familiar(blocks: DomBlocks, accepted: Flags) -> Flags:
    """Code, and the blocks whose element and parent are named as those of an accepted block are."""
    parent = blocks.dom.parent[blocks.outermost[blocks.element]]
    kind = blocks.name_of[blocks.element] * len(blocks.names) + blocks.name_of[parent]
    known = np.sort(kind[accepted])
    return (known.take(known.searchsorted(kind), mode="clip") == kind) | blocks.dom.preformatted[blocks.start]


def _styled_like(blocks: DomBlocks, chosen: Flags) -> Flags:
    """The blocks with the tag and class of a chosen one. A block without a class goes by its parent's."""
    dom = blocks.dom
    elements = zip(blocks.element.tolist(), dom.parent[blocks.element].tolist(), strict=True)
    styles = [(dom.tags[each], dom.classes[each] or dom.classes[parent]) for each, parent in elements]
    known = set(compress(styles, chosen.tolist()))
    return np.array([style in known for style in styles])
