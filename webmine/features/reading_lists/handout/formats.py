"""Write a collection's handout in the format that a file's name asks for."""

from pathlib import Path

from jinja2 import Environment

from webmine.errors import InputError
from webmine.features.reading_lists.handout.contents import Handout, gather_handout
from webmine.features.reading_lists.handout.markdown import as_markdown
from webmine.features.reading_lists.handout.references import as_bibtex, as_ris
from webmine.features.reading_lists.handout.word import as_word
from webmine.files.atomic import atomic_write
from webmine.store.database import Collection
from webmine.toolkit.templating import OPTIONS, asset


def as_html(handout: Handout) -> bytes:
    template = Environment(**OPTIONS).get_template("reading_lists/handout.html")
    return template.render(handout=handout, styles=asset("handout.css")).encode()


FORMATS = {".html": as_html, ".md": as_markdown, ".docx": as_word, ".bib": as_bibtex, ".ris": as_ris}


def write_handout(collection: Collection, path: Path, title: str | None = None) -> Handout:
    """Returns what was written. The file appears whole or not at all."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"A handout cannot be named {path.name!r}. End it in {', '.join(FORMATS)}.")
    handout = gather_handout(collection, title)
    try:
        with atomic_write(path.expanduser()) as draft:
            draft.write_bytes(FORMATS[path.suffix.lower()](handout))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    return handout
