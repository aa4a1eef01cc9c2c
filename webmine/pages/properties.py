"""The title and author of a PDF, an Office file or a book, without those that a program made up."""

import re
from collections.abc import Iterable

LONGEST_TITLE = 200
_NOT_A_TITLE = re.compile(
    r"^(?:microsoft (?:office )?\w+ -|untitled|\S*\d\S*$)|[_\\]|\.[a-z]\w{2,3}$|"
    r"^\W*(?:(?:new |blank |microsoft |word |powerpoint |pdf |pptxgenjs |scanned |no )*"
    r"(?:do[ck]ument[oe]?|presentation|slide|folie|diapositiv[ae]|title|scan|image|print|layout)"
    r"|anonymous|unknown|unspecified|none|unbenannt|sans titre|sin título|powerpoint.pr[äe]sentation"
    r"|(?:présentation|presentación de) powerpoint)[\W\d]*$",
    re.I,
)
# Accounts, makers of computers, and programs. One small word is a login name.
_NOT_AN_AUTHOR = re.compile(
    r"[\d_@\\]|^\W*$|^[a-z.-]+$|(?i:\b(?:user|usuario|utilisateur|benutzer|admin|administrator|anonymous"
    r"|unknown|unspecified|un-?named|pptxgenjs|apache poi|openpyxl|reportlab|acrobat|scanner)\b"
    r"|^(?:(?:microsoft|valued|preferred|default|the|my) )*(?:author|owner|customer|guest|office|word|none"
    r"|pc|computer|microsoft|windows|dell|hp|lenovo|acer|asus|toshiba|canon|xerox|n/a)$)"
)
_NAME = r"[^\W\d_a-z][\w.'’-]*(?: (?:(?:van|von|de|der|den|da|di|la|le|bin) )*[^\W\d_a-z][\w.'’-]*){1,3}"
_BETWEEN_NAMES = re.compile(r",? (?:and|&) |[,;] ")
_BYLINE = re.compile(
    rf"(?i:(?:written |prepared )?by:?|authors?:)\s({_NAME}(?:(?:{_BETWEEN_NAMES.pattern}){_NAME})*)"
)
_NOT_A_BYLINE = re.compile(r"\b(?:e-?mail|post|hand|courier|fax|order|delivery|the)\b", re.I)
_OPENING_LINES = 8


def stated_title(title: str) -> str:
    """
    >>> stated_title("PowerPoint Presentation"), stated_title("On bees")
    ('', 'On bees')
    """
    title = " ".join(title.split())
    return "" if len(title) > LONGEST_TITLE or _NOT_A_TITLE.search(title) else title


def author_field(stated: Iterable[str], text: str = "") -> dict[str, str]:
    """A byline at the top of the text counts first, as the properties name whoever began the file.

    >>> author_field(["Windows User; Ann Lee"]), author_field(["Ann Lee"], "Bees\\nBy Bo Ek and Cy Ng")
    ({'author': 'Ann Lee'}, {'author': 'Bo Ek; Cy Ng'})
    """
    names = [" ".join(name.split()) for each in stated for name in each[: 5 * LONGEST_TITLE].split(";")]
    for line in list(filter(None, text[:2000].split("\n")))[:_OPENING_LINES]:
        if (byline := _BYLINE.fullmatch(line)) and not _NOT_A_BYLINE.search(line):
            names = _BETWEEN_NAMES.split(byline[1])
            break
    real = dict.fromkeys(name for name in names if not _NOT_AN_AUTHOR.search(name))
    return {"author": "; ".join(real)} if real else {}
