"""Recognise a page that only asks for consent to cookies, in place of the page that was wanted."""

import re

from webmine.pages.markup.dom import BLOCK, HEADINGS, Dom, Flags

_LONGEST_WALL = 4_000  # characters
_MOST_OTHER_WORDS = 4  # room for the name of the site
_LONGEST_LABEL = 50
_SHORTEST_REQUEST = 40

# The main languages of western Europe, with Polish, Swedish, Russian, Chinese, Japanese and Hindi.
_AGREES = re.compile(
    r"\b(?:accept|agree\b|allow\b|consent\b|got it|ok(?:ay)?\b|akzeptier|zustimm|stimme zu"
    r"|einverstanden|annehmen"
    r"|erlauben|einwillig|d.accord|autoriser|acept|de acuerdo|permitir|aceit|concord|accett|acconsent|akkoord"
    r"|toestaan|akcept|zaakcept|zgadzam|godkänn|godta|принять|принима|соглас)|同意|接受|स्वीकार|सहमत"
)
_SUBJECT = re.compile(
    r"cookie|tracking|tracker|traceur|ciasteczk|\bkakor|informasjonskaps|куки|クッキー|कुकी"
    r"|personal data|personenbezogene|données personnelles|datos personales|dados pessoais|dati personali"
    r"|information on (?:a|your) device",
    re.IGNORECASE,
)
_ADDRESSES_THE_READER = re.compile(
    r"\b(?:we|our|your?|wir|unsere?\w?|sie|ihre?\w?|nous|nos|notre|vous|votre|vos|usamos|utilizamos|nuestr[oa]s?"
    r"|noss[oa]s?|tu|su|sua|usiamo|utilizziamo|nostr[oi]|wij|onze|uw|używamy|nasi|vi|våra|мы|наши?|ваши?"
    r"|(?:this|diese|ce|este|esta|questo|deze|ta|этот) (?:web)?(?:site|seite|sitio|sito|web|strona|сайт))\b"
    r"|我们|您|本网站|当サイト|当社|हम",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\W\d]{0,12}(?:[ .][^\W\d]{1,12})?")


def is_consent_wall(dom: Dom, main: Flags) -> bool:
    """Whether there is a request with a button to agree, and no main text besides. `main` flags that text."""
    if dom.chars @ main > _LONGEST_WALL:
        return False
    buttons = [each for each in dom.find("button", "input", "a") if _agrees(dom, each)][:10]
    boxes = [box for button in buttons if (box := _request_around(dom, button)) is not None]
    if not boxes:
        return False
    inside = dom.texts_under(boxes)
    others = main & ~inside & ~dom.texts_under(dom.find(*HEADINGS, "button", "label"))
    if not (main & inside).any():  # a banner, unless the page has only headings and its name besides
        is_bare = len(dom.join_texts(main).split()) <= _MOST_OTHER_WORDS
        return is_bare and bool(_NAME.fullmatch(dom.join_texts(others)))
    lines = dom.join_texts(others & ~dom.in_link).splitlines()
    rest = " ".join(line for line in lines if not _is_request(line))
    return len(rest.split()) <= _MOST_OTHER_WORDS and len(rest) <= 8 * _MOST_OTHER_WORDS


def _agrees(dom: Dom, element: int) -> bool:
    first, end = dom.text_start.item(element), dom.text_end.item(element)
    label = dom.texts[first] if first < end else dom.attributes[element].get("value") or ""
    return len(label) <= _LONGEST_LABEL and bool(_AGREES.search(label.lower()))


def _request_around(dom: Dom, button: int) -> int | None:
    """The smallest block round the button that speaks to the reader of cookies or personal data."""
    element, lengths = button, dom.text_lengths()
    prose = lengths - dom.link_lengths() - lengths[button]
    while (element := int(dom.parent[element])) >= 0 and lengths[element] <= _LONGEST_WALL:
        is_block = dom.breaks[element] == BLOCK
        if is_block and prose[element] >= _SHORTEST_REQUEST and _is_request(dom.text_of(element)):
            return element
    return None


def _is_request(text: str) -> bool:
    return bool(_SUBJECT.search(text) and _ADDRESSES_THE_READER.search(text))
