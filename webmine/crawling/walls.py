"""Sign-in forms in answers that no worker reads: errors, and those that a plain spider has read itself."""

from webmine.outcomes import NotRead
from webmine.pages.reading import decode
from webmine.pages.sources import ReadingOptions, read_source

_MOST_BYTES = 2**20  # this runs in the crawl's own process


def shows_login_wall(body: bytes, content_type: str) -> bool:
    if len(body) > _MOST_BYTES or "html" not in (content_type or "html"):
        return False
    from webmine.pages.content.sign_in import SAYS_SIGN_IN

    try:
        if not SAYS_SIGN_IN.search(decode(body, content_type)):
            return False
        return read_source(body, "", content_type, ReadingOptions()).document.is_login_wall
    except NotRead:
        return False
