"""Tells the user of a selector, for a field or for the text, that has matched on no page."""

from webmine.items import Visit
from webmine.pages.metadata.fields import Fields
from webmine.pages.sources import PICKS_NO_TEXT


class FieldWatch:
    def __init__(self, fields: Fields) -> None:
        self._unmatched = dict(fields)
        self._pages = 0
        self._no_text: str | None = None  # what was said of a page that `css` or `xpath` did not match
        self._has_read_html = False

    def note(self, visit: Visit) -> None:
        if visit.detail.endswith(PICKS_NO_TEXT):
            self._no_text = visit.detail
        if visit.page:
            self._pages += 1
            self._has_read_html |= "html" in visit.content_type
            for name in visit.page.fields:
                self._unmatched.pop(name, None)

    def warnings(self) -> list[str]:
        warnings = [
            f"Warning: the field {name!r} ({selector.expression}) matched nothing on any of the pages read."
            for name, selector in self._unmatched.items()
            if self._pages
        ]
        if self._no_text and not self._has_read_html:
            warnings.append(f"Warning: {self._no_text} on any of the HTML pages read.")
        return warnings
