"""Trends and correlations. Slow libraries load on first use."""

from flask import Blueprint, render_template, request

from webmine.errors import InputError
from webmine.features.categories import shown_taxonomy
from webmine.features.explore import suggestions
from webmine.pages.judgments.fields import QUOTING_FIELDS
from webmine.text.matching.query import split_queries
from webmine.toolkit.screens import MenuEntry, Paging, collection, taxonomy_name

views = Blueprint("analysis", __name__)
MENU = [
    MenuEntry("Analyse", 30, "Trends", "analysis.trends", "trend"),
    MenuEntry("Analyse", 31, "Correlations", "analysis.correlations", "grid"),
]
MAX_TERMS = 12
_SHOWN_LINKS = 50


@views.get("/trends")
def trends() -> str:
    from webmine.features.trends import charts
    from webmine.features.trends.spikes import PERIODS
    from webmine.features.trends.trends import find_spiking_terms, find_trends, find_value_trends

    topics, asked = shown_taxonomy(), request.args.get
    terms, field = split_queries(asked("terms", "")), asked("field", "")
    with collection().read() as connection:
        fields = [
            name for name in suggestions(connection, collection().name).fields if name not in QUOTING_FIELDS
        ]
    period, found, problem = asked("period") or None, None, None
    try:
        if len(terms) > MAX_TERMS:
            raise InputError(f"Compare at most {MAX_TERMS} terms at once.")
        if asked("spiking"):
            found = find_spiking_terms(collection(), taxonomy=taxonomy_name(), period=period)
        elif field and not terms:
            found = find_value_trends(collection(), field, taxonomy=taxonomy_name(), period=period)
        elif terms or topics:
            found = find_trends(collection(), taxonomy=taxonomy_name(), terms=terms, period=period)
    except InputError as error:
        problem = error.message
    return render_template(
        "trends/trends.html",
        taxonomy=topics,
        trends=found,
        shows="spiking" if asked("spiking") else "terms" if terms else "values" if field else "categories",
        fields=fields,
        problem=problem,
        periods=PERIODS,
        charts=charts,
    )


@views.get("/correlations")
def correlations() -> str:
    from webmine.features.trends.correlations import attributes, find_correlations

    topics = shown_taxonomy()
    choices = attributes(collection(), taxonomy=topics.name) if topics else []
    against = request.args.get("against") or next(iter(choices), None)
    choices += [against] if against and against not in choices else []
    found = find_correlations(collection(), against, taxonomy=topics.name) if topics and against else None
    return render_template(
        "trends/correlations.html",
        taxonomy=topics,
        choices=choices,
        found=found,
        paging=Paging.asked(_SHOWN_LINKS),
    )
