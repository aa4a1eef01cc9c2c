"""A person's corrections of the reading lists: a result's tier, and the removal of a keyword."""

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.reading_lists import queries
from webmine.features.reading_lists.keywords import keyword_key
from webmine.features.reading_lists.tiers.impact import Tier
from webmine.store.database import Collection
from webmine.text.typed import did_you_mean
from webmine.urls import canonical_url

AUTO = "auto"
_LONGEST_ADDRESS = 200  # in the app, the confirmation travels in a cookie
CHOICES = (*(tier.value for tier in Tier), queries.HIDDEN, AUTO)


def set_tier(collection: Collection, keyword: str, url: str, tier: str) -> str:
    """Pin a keyword's result in a tier, hide it, or with "auto" leave it to webmine again.

    The choice outlasts new searches. `url` may be the address of the result, its page or its passage.
    Returns a sentence that confirms it.
    """
    if tier not in CHOICES:
        raise InputError(f"There is no tier {tier!r}. Choose one of {', '.join(CHOICES)}.")
    with collection.write() as connection:
        key = searched_key(connection, collection.name, keyword)
        rows = queries.result_addresses(connection, collection.name, key)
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
            queries.choose_tier(connection, collection.name, key, address, None if tier == AUTO else tier)
    done = {queries.HIDDEN: "is hidden", AUTO: "has webmine's own tier again"}.get(
        tier, f"is pinned as {tier}"
    )
    return f'For "{keyword}", {url[:_LONGEST_ADDRESS]} {done}.'


def remove_keywords(collection: Collection, keywords: list[str]) -> None:
    """Remove the keywords with their searches and pins, or none if one is unknown. Their pages stay."""
    with collection.write() as connection:
        for key in [searched_key(connection, collection.name, keyword) for keyword in keywords]:
            queries.delete_keyword(connection, collection.name, key)


def _page_key(url: str) -> str:
    return canonical_url(url) or url.strip().partition("#")[0]


def searched_key(connection: Connection, collection: str, keyword: str) -> str:
    """The key of one of the collection's keywords. Raises InputError for any other."""
    known = list(queries.units(connection, collection))
    if (key := keyword_key(keyword)) not in known:
        raise InputError(f"{keyword!r} has not been searched in {collection!r}.{did_you_mean(key, known)}")
    return key
