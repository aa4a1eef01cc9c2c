"""Saved pages: finding them in folders, and reading them."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from webmine.files.names import SUFFIXES
from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.reading import MAX_BYTES, ZIP_TYPES
from webmine.pages.sources import ReadingOptions, read_source
from webmine.pages.typed_files import decode_saved

_CONTENT_TYPES = {
    **dict.fromkeys([".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp"], "text/html"),
    **dict.fromkeys([".txt", ".text", ".md", ".markdown", ".rst"], "text/plain"),
    ".pdf": "application/pdf",
    **{SUFFIXES[kind]: content_type for kind, content_type in ZIP_TYPES.items()},
    "": "",
}
PAGE_SUFFIXES = tuple(_CONTENT_TYPES)
# A file of these kinds is no text, whatever is left of its bytes.
_BINARY_SUFFIX = re.compile(
    r"\.(?:png|jpe?g|gif|webp|tiff?|bmp|heic|mp[34]|mov|wav|zip|gz|xz|7z|rar|tar|ppt|od[pt]|wacz|exe)"
)
FILE_OPTIONS = ReadingOptions(judgments=None)


def load_file(path: Path) -> tuple[str, bytes, str]:
    """Its address, its bytes and the content type that its name implies. Raises NotRead."""
    try:
        with path.open("rb") as file:
            body = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise NotRead(Outcome.UNREADABLE, error.strerror or "") from error
    suffix = path.suffix.lower()
    unread = f"application/x-{suffix[1:]}" if _BINARY_SUFFIX.fullmatch(suffix) else ""
    content_type = _CONTENT_TYPES.get(suffix, unread)
    if content_type == "text/plain":  # it has no way to name its encoding
        content_type += f"; charset={decode_saved(body).encoding}"
    return path.resolve().as_uri(), body, content_type


def read_file(path: Path, options: ReadingOptions = FILE_OPTIONS, *, markdown: bool = False) -> Document:
    """Raises NotRead, and nothing else, when it cannot."""
    _, body, content_type = load_file(path)
    # Without a URL, links stay as they are written, and no date is read from the name of a folder.
    return read_source(body, "", content_type, options, markdown=markdown)


def files_under(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """By name, without hidden files, Office's lock files and the NAME_files folders of saved pages."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        assets = {f"{Path(name).stem}_files" for name in names if name.endswith((".html", ".htm"))}
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in assets)
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, paths)
