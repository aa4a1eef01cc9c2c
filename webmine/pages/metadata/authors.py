"""Who wrote a page, from its meta tags, its schema.org data and its bylines."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

import numpy as np

from webmine.pages.metadata.head import host_of, title_key, title_parts
from webmine.pages.metadata.mentions import LONGEST_LINE, Mention, Surroundings, likeliest
from webmine.pages.metadata.names import LABEL, LABEL_WORD, is_body, is_full_name, names_in, word_set
from webmine.pages.metadata.published import MONTHS, YEAR
from webmine.pages.word_weights import load_word_weights

Names = tuple[str, ...]
# Those who had another part in the page, such as its pictures, its theme or a reply.
_OTHER_PART = re.compile(
    r"\b(?:review|edit|updat|check|approv|verif|tested|photo|foto|image|illustrat|bild|credit|design|theme"
    r"|power|host|sponsor|translat|übersetz|bearbeit|last post|repl|comment|kommentar|sort|sold|trusted)"
    r"\w*(?: by| von| par| por|:) ?:? *$"
)
_MARKUP = word_set("author authors autor auteur byline writer username poster creator @author @creator")
_PROFILE_LINK = re.compile(r"/(?:auth?ors?|auteurs?|members?|users?|u|profile|by)[/.]|viewprofile")
_LONGEST_BYLINE, _WORDS_IN_A_BYLINE, _PARAGRAPHS_READ = 80, 8, 40
_MOST_MARKED, _MOST_TEXTS, _MOST_NAMES = 10, 24, 50


def find_author(page: Surroundings, fields: dict[str, Any]) -> str:
    """The authors, joined by "; ". `fields` are the page's own, from schema.org."""
    return "; ".join(likeliest(author_mentions(page, fields), load_word_weights("authors").weights) or ())


def author_mentions(page: Surroundings, fields: dict[str, Any]) -> list[Mention[Names]]:
    declared = list(_declared(page, fields))
    shown = list(_shown(page, {names[0].lower() for names, _ in declared}))
    if not declared and not shown:
        return []
    site, prose = _names_of_site(page, fields), " ".join(page.blocks.texts[page.opening :][:_PARAGRAPHS_READ])
    # A byline and a tag often differ in case, or in how many of the authors they give.
    firsts = {title_key(names[0]): names for names, _ in reversed(shown)}
    judged: dict[str, Mention[Names] | None] = {}
    for names in sorted([*(names for names, _ in declared), *firsts.values()], key=len, reverse=True):
        if (key := title_key(names[0])) not in judged:
            judged[key] = _judged(names, site, prose)
    declared, shown = (
        [
            Mention(name.value, [*cues, *name.cues, *(f"{part}: {cue}" for cue in name.cues)])
            for names, cues in mentions
            if (name := judged[title_key(names[0])])
        ]
        for part, mentions in (("declared", declared), ("shown", shown))
    )
    return page.in_context(declared, shown)


def _judged(given: Names, site: dict[str, str], prose: str) -> Mention[Names] | None:
    """The names less the site's own, with the cues that lie in the first of them."""
    names = [
        name for name in given if title_key(name) not in (site.get("site name"), site.get("organisation"))
    ]
    if not names:
        return None
    name, likeness = names[0], _likeness(names[0], site)
    if likeness and (is_body(name) or " " not in name):  # but a person's site may well bear their name
        return None
    shape = f"{min(len(name.split()), 4)} words, {is_full_name(name)}"
    common = sum(f" {word} " in prose for word in name.lower().split())  # a name is not met in lower case
    cues = [shape, f"a body {is_body(name)}", f"several {len(names) > 1}", f"common words {min(common, 2)}"]
    cues += [*likeness, f"like the site {bool(likeness)}", f"{shape}, {bool(likeness)}, {bool(common)}"]
    return Mention((name, *(other for other in names[1:] if not _likeness(other, site))), cues)


def _names_of_site(page: Surroundings, fields: dict[str, Any]) -> dict[str, str]:
    """Texts that are likely to hold the name of the site, as keys."""
    notices = (text for text in page.blocks.texts[-8:] if "©" in text or "ights reserved" in text)
    texts = {
        "host": host_of(page.url).removeprefix("www.").rpartition(".")[0],
        "site name": page.head.meta.get("og:site_name") or page.head.meta.get("application-name", ""),
        # A person is the publisher of their own blog.
        "publisher" if '"Person"' in "".join(page.head.linked_data) else "organisation": str(
            fields.get("publisher", "")
        ),
        "title": "".join(title_parts(page.head.title)[1:][-1:]),
        "notice": next(notices, ""),
    }
    return {source: key for source, text in texts.items() if (key := title_key(text[:LONGEST_LINE]))}


def _likeness(name: str, site: dict[str, str]) -> list[str]:
    key = title_key(name)
    pairs = {source: sorted((key, text), key=len) for source, text in site.items()}
    return [f"like {source}" for source, (a, b) in pairs.items() if a == b or (len(a) > 3 and a in b)]


def _declared(page: Surroundings, fields: dict[str, Any]) -> Iterator[Mention[Names]]:
    linked = fields.get("author", [])
    sources = {"schema.org": [linked] if isinstance(linked, str) else linked, **page.head.authors}
    for source, values in sources.items():
        texts = (text.strip() for value in values[:_MOST_NAMES] for text in unescape(value).split(";"))
        if names := dict.fromkeys(name for text in texts for name in _declared_names(text, source)):
            yield Mention(tuple(names)[:_MOST_NAMES], [f"from {source}"])


def _declared_names(text: str, source: str) -> Names:
    """Libraries and journals write "Roy, Ann", which is one name."""
    family, comma, given = text.partition(", ")
    is_one = comma and "," not in given and (source.startswith(("dc", "citation")) or " " not in family)
    return (text,) if is_one and is_full_name(f"{given} {family}") else names_in(text)


def _shown(page: Surroundings, declared: set[str]) -> Iterator[Mention[Names]]:
    dom, marked, labels, read_to = page.dom, _marked_texts(page), _labels(page), 0
    for text in sorted({*labels, *marked, *_texts_by_headline(page, declared)}):
        own, block, label = dom.texts[text], page.block_of(text), labels.get(text)
        if text < read_to or block == page.headline:
            continue
        start = label.end() if label else 0
        before = f"{page.text_before(text)} {own[:start]}"[-40:].lower()
        line = "\n".join([own[start:], *dom.texts[text + 1 : text + _MOST_TEXTS]])
        if not (names := names_in(line)) or _OTHER_PART.search(before):
            continue
        first = text + next((at for at, each in enumerate(dom.texts[text : text + 3]) if names[0] in each), 0)
        read_to, rest = first + 1, line.partition(names[-1])[2][:_LONGEST_BYLINE]
        if names[0].lower() in MONTHS and rest[:2].strip().isdigit():
            continue
        is_marked, is_profile = first in marked or text in marked, _links_to_a_profile(page, first)
        why = "label" if label else "markup" if is_marked or is_profile else "place"
        cues = [
            f"label {label.lastgroup if label else None}",
            f"marked {is_marked}",
            f"profile {is_profile}",
            f"in link {dom.in_link.item(first)}",
            f"{why} for a full name {is_full_name(names[0])}",
            f"{why} in a sentence {own.endswith('.') and own.count(' ') > _WORDS_IN_A_BYLINE}",
            f"{why} by the headline {block in page.by_headline}",
            f"{why} and a date {bool(YEAR.search(before + rest))}",
            f"then {(rest.lower().split() or [''])[0] if rest[:1] == ' ' else rest[:1]}",
            *(f"after {word}" for word in before.split()[-2:]),
        ]
        yield Mention(names, cues + page.cues(dom.owner.item(first), block))


def _labels(page: Surroundings) -> dict[int, re.Match[str]]:
    """The texts that have a label such as "by" or "Author:"."""
    texts, has_word = page.dom.texts, LABEL_WORD.search
    short = [text for block in page.lines for text in page.texts_of(block) if len(texts[text]) < LONGEST_LINE]
    found = ((text, LABEL.search(texts[text])) for text in short if has_word(f" {texts[text].lower()}"))
    return {text: label for text, label in found if label and label.start() < _LONGEST_BYLINE}


def _marked_texts(page: Surroundings) -> set[int]:
    """The opening texts of the first elements that the markup calls an author or a byline."""
    dom, blocks = page.dom, page.blocks
    is_marked = ~np.fromiter(map(_MARKUP.isdisjoint, blocks.names), bool, len(blocks.names))
    elements = np.flatnonzero(is_marked[blocks.name_of] & (dom.text_end - dom.text_start <= _MOST_TEXTS))
    elements = elements[~page.is_elsewhere[blocks.start.searchsorted(dom.text_start[elements], "right") - 1]]
    spans = (range(dom.text_start[each], dom.text_end[each])[:3] for each in elements[:_MOST_MARKED])
    return {text for span in spans for text in span}


def _texts_by_headline(page: Surroundings, declared: set[str]) -> Iterator[int]:
    """With no label or markup, a name needs a date beside it, a link to a profile, or a tag that agrees."""
    texts = page.dom.texts
    for text in (text for block in page.by_headline for text in page.texts_of(block)[:8]):
        name = texts[text][:_LONGEST_BYLINE].partition(",")[0].partition(" | ")[0]
        beside = (each[:_LONGEST_BYLINE] for each in texts[max(text - 2, 0) : text + 4])
        is_dated_name = name.istitle() and any(map(YEAR.search, beside)) and is_full_name(name)
        if is_dated_name or name.lower() in declared or _links_to_a_profile(page, text):
            yield text


def _links_to_a_profile(page: Surroundings, text: int) -> bool:
    dom = page.dom
    if not dom.in_link.item(text):
        return False
    owner = dom.owner.item(text)
    link = dom.attributes[owner if dom.tags[owner] == "a" else dom.parent.item(owner)]
    return "author" in (link.get("rel") or "") or bool(_PROFILE_LINK.search(link.get("href") or ""))
