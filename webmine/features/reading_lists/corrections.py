"""A person's corrections of the reading lists: a result's tier, and the removal of a keyword."""

from sqlalchemy import Connection, select

from webmine.errors import InputError
from webmine.features.reading_lists.keywords import keyword_key
from webmine.features.reading_lists.queries import syllabus
from webmine.features.reading_lists.tiers.impact import Tier
from webmine.store.database import Collection
from webmine.store.schema import pages, results, searches
from webmine.text.messages.wording import counted
from webmine.text.typed import did_you_mean
from webmine.urls import canonical_url

AUTO = "auto"
_MOST_NAMED = 10
CHOICES = (*(tier.value for tier in Tier), syllabus.HIDDEN, AUTO)


def set_tier(collection: Collection, keyword: str, url: str, tier: str) -> None:
    """Pin a keyword's result in a tier, hide it, or with "auto" leave it to webmine again.

    The choice outlasts new searches. `url` may be the address of the result, its page or its passage.
    """
    if tier not in CHOICES:
        raise InputError(f"There is no tier {tier!r}. Choose one of {', '.join(CHOICES)}.")
    with collection.write() as connection:
        key = searched_key(connection, collection.name, keyword)
        found = select(results.c.url, pages.c.url).join_from(results, searches)
        found = found.outerjoin(pages, pages.c.id == results.c.page_id)
        found = found.where(searches.c.collection == collection.name, searches.c.keyword_key == key)
        rows = connection.execute(found.distinct()).all()
        # A row of an imported table may have its number after the #, so the exact address goes first.
        meant = {result for result, _ in rows if result == url} or {
            result
            for result, page in rows
            if _page_key(url) in (_page_key(result), _page_key(page or result))
        }
        if not meant:
            guess = did_you_mean(url, [result for result, _ in rows])
            raise InputError(f"{url} is not among the results for {keyword!r}.{guess}")
        for address in meant:
            syllabus.choose_tier(connection, collection.name, key, address, None if tier == AUTO else tier)


def describe_choice(page: str, keyword: str, tier: str) -> str:
    """A sentence that confirms what set_tier did."""
    done = {syllabus.HIDDEN: "is hidden", AUTO: "has webmine's own tier again"}.get(
        tier, f"is pinned as {tier}"
    )
    return f'For "{keyword}", {page} {done}.'


def remove_keywords(collection: Collection, keywords: list[str]) -> None:
    """Remove the keywords with their searches and pins, or none if one is unknown. Their pages stay."""
    with collection.write() as connection:
        for key in [searched_key(connection, collection.name, keyword) for keyword in keywords]:
            syllabus.delete_keyword(connection, collection.name, key)


def describe_unsearched(connection: Connection, collection: str) -> str:
    """A sentence that names the syllabus's topics without a list, or "" if every topic has one."""
    if not (topics := list(syllabus.unsearched(connection, collection).values())):
        return ""
    named = "; ".join(topics[:_MOST_NAMED]) + ("; …" if len(topics) > _MOST_NAMED else ".")
    return f"The search was stopped or got no answer for {counted(len(topics), 'topic')}: {named}"


def _page_key(url: str) -> str:
    return canonical_url(url) or url.strip().partition("#")[0]


def searched_key(connection: Connection, collection: str, keyword: str) -> str:
    """The key of one of the collection's keywords. Raises InputError for any other."""
    known = list(syllabus.units(connection, collection))
    if (key := keyword_key(keyword)) not in known:
        raise InputError(f"{keyword!r} has not been searched in {collection!r}.{did_you_mean(key, known)}")
    return key
