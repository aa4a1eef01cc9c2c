"""Read people's names out of a byline or a tag."""

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BY = "by|von|par|por|di|door|av|af|przez|oleh"
_AUTHOR = "authors?|autor(?:in|en|a|es|e|zy)?|auteure?s?|autrice|авторы?|yazar|penulis|लेखक"
_UNSPACED = "作者|著者|記者|记者|글"
_VERB = (
    "written|posted|published|submitted|started|authored|asked|story|article|words|text|recipe|geschrieben"
    "|verfasst|veröffentlicht|écrit|rédigé|publié|escrito|publicado|scritto|geschreven|skrivet"
)
LABEL = re.compile(
    rf"(?:(?:^|(?<=[\d|·•,–—)»/]))\s*(?:[ap]m |uhr )?(?P<by>{_BY})|\b(?P<verb>{_VERB}) (?:{_BY}|da))"
    r"(?: ?: ?|\s+|$)"
    rf"|(?:^|(?<=[\d|·•.]))\s*(?P<noun>(?:about )?(?:the )?{_AUTHOR}|text|thread starter|{_UNSPACED})"
    r" ?(?:[:：]|$)\s*",
    re.IGNORECASE,
)
LABEL_WORD = re.compile(rf" (?:{_BY}|da|text|starter|{_AUTHOR})(?![a-z])|{_UNSPACED}")  # a quicker test
_AND = "(?:and|with|und|et|y|e|en|och|и)"
_JOINT = re.compile(rf"[,;&、]\s*(?:{_AND}\s|&)?|\s{_AND}\s")
_END_OF_NAMES = re.compile(
    r"[\n\t|•·⋅»(\[/:<–—]|(?<=\w{4})\.(?:\s|$)| (?:-(?: |$)|[\d@]|[A-Z][a-z]{2,8}\.? \d"
    r"|(?:on|in|at|for|am|op|is|under|[Uu]pdated|[Pp]ublished|[Pp]osted|Last)\b|(?:le|el|il) \d)"
)
_WORD = re.compile(r"[^\W\d_]+")
_NAME_WORD = re.compile(r"[^\W\d_][^\d_!?\"“”#$%*+=@©→]*")
_HANDLE = re.compile(r"[^\W\d_][\w.'’-]{1,24}")
_ADDRESS = re.compile(r"https?:|www\.|@|\w\.(?:com|org|net|de|io|co|edu|gov|info|example)\b")
_PARTICLES = word_set("al bin da das de del della den der di do dos du el la le ten ter van von zu")
_NOBODY = word_set(
    "admin administrator administrateur anonymous anonym anonyme unknown user webmaster null none undefined "
    "staff team editor editors editorial redaktion redakteur rédaction redacción редакция desk newsdesk "
    "author authors contributor contributors writer writers member members comment comments gmbh inc ltd "
    "llc director manager founder president expert analyst correspondent reporter columnist lecturer "
    "specialist engineer officer consultant coordinator ceo"
)
# These are family names too, but no name begins with them.
_NO_FIRST_NAME = word_set(
    "guest gast name sponsored share home login log sign read more view post posts follow subscribe "
    "contents about by on in and my your our us all updated published posted reviewed edited photo image "
    "credit senior chief head associate master lead new"
)
_BODY = word_set(
    "the ag co group company agency trust society university college institute association foundation "
    "council museum center centre media news times gazette press magazine blog online official network"
)
_LONGEST_LIST, _MOST_WORDS = 400, 5


def names_in(line: str) -> tuple[str, ...]:
    """The names with which a line opens, without roles, placeholders and addresses.

    >>> names_in("By Ann de Wit and Bo Li, Senior Writer | 3 May")
    ('Ann de Wit', 'Bo Li')
    >>> names_in("admin"), names_in("https://example.org/ann")
    ((), ())
    """
    rest = line[:_LONGEST_LIST].lstrip(": \n")
    rest = rest[label.end() :] if (label := LABEL.match(rest)) else rest
    names: list[str] = []
    while rest:
        piece, *others = _JOINT.split(rest, maxsplit=1)
        piece, rest = piece.strip(), "".join(others)
        end = _END_OF_NAMES.search(piece)
        name = piece[: end.start() if end else None].strip()
        if _ADDRESS.search(piece[: len(name) + 1].lower()):
            break
        if is_full_name(name) and not is_body(name) if names else is_full_name(name) or _is_loose_name(name):
            names.append(name)
        elif not names or " " in name:  # a single word may be a degree or a town, with more names after it
            break
        if end:
            break
    return tuple(dict.fromkeys(names))


def entries_of(field: str, value: object) -> list[str]:
    """The single values of a page's field: the entries of a list, or each of its authors."""
    values = value.split("; ") if field == "author" and isinstance(value, str) else value
    return [
        str(each) for each in (values if isinstance(values, list) else [values]) if each not in (None, "")
    ]


def is_full_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _PARTICLES]
    fewest = 1 if text.upper() == text.lower() else 2  # scripts without case seldom part words
    return (
        fewest <= len(words) <= _MOST_WORDS
        and not any(word[0].islower() or not _NAME_WORD.fullmatch(word) for word in words)
        and _may_be_somebody(text)
    )


def is_body(name: str) -> bool:
    """Whether it is the name of an organisation, by its words or by an acronym among them."""
    has_acronym = not name.isupper() and any(len(word) > 2 and word.isupper() for word in name.split())
    return has_acronym or not _BODY.isdisjoint(name.lower().split())


def _is_loose_name(text: str) -> bool:
    """A first name alone, a name in lower case, or a forum member's. Two capitals stand for a portrait."""
    words = text.split()
    is_initials = text.isupper() and len(text) == 2
    is_handle = 0 < len(words) <= 2 and all(map(_HANDLE.fullmatch, words))
    return is_handle and not is_initials and _may_be_somebody(text)


def _may_be_somebody(text: str) -> bool:
    lower = text.lower()
    return lower.split()[0] not in _NO_FIRST_NAME and _NOBODY.isdisjoint(_WORD.findall(lower))
