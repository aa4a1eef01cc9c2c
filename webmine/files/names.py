"""Names for the files that users take away."""

import re
import unicodedata
from pathlib import PurePosixPath
from urllib.parse import unquote

from webmine.pages.reading import FileType

SUFFIXES = {
    FileType.HTML: ".html",
    FileType.PDF: ".pdf",
    FileType.TEXT: ".txt",
    FileType.WORD: ".docx",
    FileType.SLIDES: ".pptx",
    FileType.EPUB: ".epub",
    FileType.JSON: ".json",
}
_MAX_NAME_BYTES = 120
_UNSAFE = re.compile(r'[<>:"/\\|?*$`]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.I)  # Windows reserves these


def readable_name(title: str | None, url: str) -> str:
    """A file's name, without a suffix, that is safe on every system.

    >>> readable_name("../Ram v. State: appeal?", ""), readable_name(None, "https://a.test/judis/17.pdf")
    ('Ram v. State appeal', '17')
    """
    text = unicodedata.normalize("NFC", title or PurePosixPath(unquote(url)).stem)
    words = "".join(sign if sign.isprintable() else " " for sign in _UNSAFE.sub(" ", text)).split()
    name = " ".join(words).lstrip(" .-~").encode()[:_MAX_NAME_BYTES].decode(errors="ignore").rstrip(" .")
    return f"page {name}".strip() if not name or _DEVICE.match(name) else name
