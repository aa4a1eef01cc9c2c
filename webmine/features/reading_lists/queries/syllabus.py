"""The units and order of a collection's keywords, and the tiers that a person chose."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select

from webmine.features.reading_lists.schema import syllabus_topics, tier_choices
from webmine.store.database import replace_into
from webmine.store.schema import results, searches

HIDDEN = "hidden"


def units(connection: Connection, collection: str) -> dict[str, str]:
    """The unit of each keyword key, or "" for none, in the syllabus's order."""
    topics = select(*syllabus_topics.c["keyword_key", "unit"]).filter_by(collection=collection)
    placed: dict[str, str] = dict(connection.execute(topics.order_by(syllabus_topics.c.position)).all())
    searched = select(searches.c.keyword_key).filter_by(collection=collection)
    searched = searched.group_by(searches.c.keyword_key).order_by(func.min(searches.c.id))
    return placed | {key: "" for key in connection.scalars(searched) if key not in placed}


def unsearched(connection: Connection, collection: str) -> dict[str, str]:
    """The topics that have no list, since their search failed or was stopped before them, by key."""
    searched = select(searches.c.keyword_key).filter_by(collection=collection)
    key = syllabus_topics.c.keyword_key
    topics = select(key, func.coalesce(syllabus_topics.c.keyword, key)).where(
        syllabus_topics.c.collection == collection
    )
    waiting = topics.where(key.not_in(searched))
    return dict(connection.execute(waiting.order_by(syllabus_topics.c.position)).all())


def place_keywords(
    connection: Connection, collection: str, given: Mapping[str, str], typed: Mapping[str, str] | None = None
) -> None:
    """Merge keyword keys and their units into the syllabus.

    The given keywords take their given order and the others stay where they are. A keyword that is
    given without a unit keeps the one that it has. `typed` gives the keywords of the keys.
    """
    unit_of = units(connection, collection)
    unit_of |= {key: unit or unit_of.get(key, "") for key, unit in given.items()}
    in_given_order = iter(given)
    order = [next(in_given_order) if key in given else key for key in unit_of]
    unit_order = {unit: place for place, unit in enumerate(dict.fromkeys(map(unit_of.get, order)))}
    order.sort(key=lambda key: unit_order[unit_of[key]])
    spelt = {**unsearched(connection, collection), **(typed or {})}
    rows = [
        {
            "collection": collection,
            "keyword_key": key,
            "unit": unit_of[key],
            "position": position,
            "keyword": spelt.get(key),
        }
        for position, key in enumerate(order)
    ]
    connection.execute(replace_into(connection, syllabus_topics), rows)


def delete_keyword(connection: Connection, collection: str, keyword_key: str) -> None:
    """Delete the keyword with all its searches and chosen tiers. Its pages stay in the collection."""
    for table in (searches, syllabus_topics, tier_choices):
        connection.execute(delete(table).filter_by(collection=collection, keyword_key=keyword_key))


def choose_tier(
    connection: Connection, collection: str, keyword_key: str, url: str, tier: str | None
) -> None:
    """Store a person's tier for a result, or with None take it back."""
    place = {"collection": collection, "keyword_key": keyword_key, "url": url}
    if tier is None:
        connection.execute(delete(tier_choices).filter_by(**place))
    else:
        connection.execute(replace_into(connection, tier_choices), [place | {"tier": tier}])


def chosen_tier() -> ColumnElement[Any]:
    """A column for a query that joins results and searches: the person's tier, or NULL."""
    choice = select(tier_choices.c.tier).where(
        tier_choices.c.collection == searches.c.collection,
        tier_choices.c.keyword_key == searches.c.keyword_key,
        tier_choices.c.url == results.c.url,
    )
    return choice.correlate(searches, results).scalar_subquery()
