"""What the tag, class, id and role of an element say about its purpose."""

import re
from enum import IntFlag, auto
from functools import lru_cache

_LONGEST_NAMES = 120  # beyond this, a class attribute is a pile of styling utilities
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LETTERS_ONLY = bytes(byte if byte in b"abcdefghijklmnopqrstuvwxyz" else ord(" ") for byte in range(256))


class Mark(IntFlag):
    MAIN = auto()
    ARTICLE = auto()
    BODY_TEXT = auto()
    NAVIGATION = auto()
    HEADER = auto()
    FOOTER = auto()
    ASIDE = auto()
    ADVERT = auto()
    PROMPT = auto()
    RELATED = auto()
    SHARING = auto()
    COMMENT = auto()
    BYLINE = auto()
    CAPTION = auto()
    PRODUCT = auto()
    FORUM = auto()
    FORM = auto()
    CONTROL = auto()
    TITLE = auto()
    HEADING = auto()
    PARAGRAPH = auto()
    LIST_ITEM = auto()
    TABLE = auto()
    QUOTE = auto()
    CODE = auto()
    STRONG = auto()
    EMPHASIS = auto()
    TIME = auto()
    NOSCRIPT = auto()
    HIDDEN = auto()
    PANEL = auto()


FURNITURE = (
    Mark.NAVIGATION | Mark.FOOTER | Mark.ASIDE | Mark.ADVERT | Mark.PROMPT | Mark.RELATED | Mark.SHARING
)

_WORDS_OF_MARK = {
    Mark.MAIN: "<main> @main",
    Mark.ARTICLE: "<article> @article",
    Mark.BODY_TEXT: "@articlebody entry prose rich richtext markdown rte wysiwyg description story",
    Mark.NAVIGATION: "<nav> @navigation @menu nav navbar navigation menu breadcrumb breadcrumbs pagination "
    "pager toc topnav sidenav subnav mainnav navlinks navheader navfooter",
    Mark.HEADER: "<header> @banner header masthead",
    Mark.FOOTER: "<footer> @contentinfo footer foot copyright colophon",
    Mark.ASIDE: "<aside> @complementary sidebar aside",
    Mark.ADVERT: "ad ads advert adverts advertisement advertising sponsor sponsored promo banner",
    Mark.PROMPT: "<dialog> @dialog cookie cookies consent gdpr modal popup newsletter subscribe signup login",
    Mark.RELATED: "related recommended recommendations popular trending similar teaser",
    Mark.SHARING: "share sharing social sharedaddy",
    Mark.COMMENT: "comment comments commentlist respond reviews disqus",
    Mark.BYLINE: "author byline meta date tags bio",
    Mark.CAPTION: "<figcaption> <figure> caption credit",
    Mark.PRODUCT: "product products price",
    Mark.FORUM: "forum thread topic message postbody answer reply discussion",
    Mark.FORM: "<form>",
    Mark.CONTROL: "<button> <label> @button btn button",
    Mark.TITLE: "<h1>",
    Mark.HEADING: "<h1> <h2> <h3> <h4> <h5> <h6>",
    Mark.PARAGRAPH: "<p>",
    Mark.LIST_ITEM: "<li> <dd> <dt>",
    Mark.TABLE: "<table>",
    Mark.QUOTE: "<blockquote>",
    Mark.CODE: "<pre> <code> <textarea>",
    Mark.STRONG: "<b> <strong>",
    Mark.EMPHASIS: "<i> <em>",
    Mark.TIME: "<time>",
    Mark.NOSCRIPT: "<noscript>",
}
_MARKS_OF_WORD = {
    word: sum(mark.value for mark, words in _WORDS_OF_MARK.items() if word in words.split())
    for word in " ".join(_WORDS_OF_MARK.values()).split()
}

# The id of these is an anchor made from a heading: "cookies" there is a topic, not a purpose.
_NAMED_AFTER_THEIR_TEXT = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt", "a", "span"})


# What follows such a word is what the element has or lacks, not what it is.
_ONLY_MENTIONS = re.compile(r"(?:(?<![a-z])(?:with|without|has|no|non|not)|With|Without|Has|No)(?![a-z])\S+")
_MENTIONING = frozenset({"with", "without", "has", "no", "non", "not"})
_CHECKED = (FURNITURE | Mark.HEADER | Mark.COMMENT).value
# With these beside it, a word of furniture still says what the element is.
_PLAIN_WORDS = """
    area article banner bar block blog bottom box button buttons col column container content global inner
    item items left link links list main notice outer page panel post posts primary right secondary section
    site slot story text top unit widget widgets wrap wrapper
""".split()  # noqa: SIM905


def is_named_as_furniture(names: str) -> bool:
    """Whether one of the names says nothing else, as "left-sidebar" does and "sidebar-layout" does not."""
    for words in (list(map(str.lower, _NAME_WORD.findall(name))) for name in names.split()):
        others = [word for word in words if not _MARKS_OF_WORD.get(word, 0) & _CHECKED]
        if len(others) < len(words) and set(others).issubset(_PLAIN_WORDS) and "content" not in words[:-1]:
            return True
    return False


def describe(tag: str, classes: str, name: str | None, role: str | None) -> tuple[tuple[str, ...], int]:
    """The words that name an element, such as ("<div>", "post", "body", "@main"), and its marks."""
    if name and tag not in _NAMED_AFTER_THEIR_TEXT:
        classes = f"{name} {classes}"
    return _describe(tag, classes[:_LONGEST_NAMES], role and role[:_LONGEST_NAMES])


@lru_cache(maxsize=5_000)
def _describe(tag: str, names: str, role: str | None) -> tuple[tuple[str, ...], int]:
    if names.islower():  # nearly always, and several times quicker
        words = [f"<{tag}>", *names.encode(errors="ignore").translate(_LETTERS_ONLY).decode().split()]
    else:
        words = [f"<{tag}>", *" ".join(_NAME_WORD.findall(names)).lower().split()]
    if role:
        words.append(f"@{role.lower()}")
    marks = 0
    for word in filter(_MARKS_OF_WORD.__contains__, words):
        marks |= _MARKS_OF_WORD[word]
    if (
        marks & _CHECKED
        and not _MENTIONING.isdisjoint(words)
        and (own := _ONLY_MENTIONS.sub("", names)) != names
    ):
        return _describe(tag, own, role)
    return tuple(dict.fromkeys(words)), marks
