"""Tells the user of a field whose selector has matched on no page."""

from webmine.items import Visit
from webmine.pages.markup.fields import Fields


class FieldWatch:
    def __init__(self, fields: Fields) -> None:
        self._unmatched = dict(fields)
        self._pages = 0

    def note(self, visit: Visit) -> None:
        if self._unmatched and visit.page:
            self._pages += 1
            for name in visit.page.fields:
                self._unmatched.pop(name, None)

    def warnings(self) -> list[str]:
        return [
            f"Warning: the field {name!r} ({selector.expression}) matched nothing on any of the pages read."
            for name, selector in self._unmatched.items()
            if self._pages
        ]
