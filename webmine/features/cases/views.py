"""The leading cases of a collection, and its judges and sections."""

from flask import Blueprint, render_template

from webmine.features.cases.law import case_law
from webmine.features.cases.queries import has_citations
from webmine.toolkit.screens import MenuEntry, collection

views = Blueprint("cases", __name__)
_SHOWN = 20


def _has_cases() -> bool:
    with collection().read() as connection:
        return has_citations(connection, collection().name)


MENU = [MenuEntry("Analyse", 34, "Cases", "cases.overview", "court", _has_cases)]


@views.get("/cases")
def overview() -> str:
    return render_template("cases/cases.html", law=case_law(collection(), _SHOWN), shown=_SHOWN)
