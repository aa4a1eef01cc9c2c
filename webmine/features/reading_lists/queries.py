"""The SQL behind syllabuses, searches, their results and a person's tiers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from more_itertools import chunked
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    Subquery,
    Table,
    bindparam,
    case,
    delete,
    func,
    select,
)

from webmine.features.reading_lists.schema import added_books, syllabus_topics, tier_choices
from webmine.outcomes import PASSING_FAILURES, READ_RESULTS, Outcome
from webmine.store.database import now, upsert
from webmine.store.schema import crawls, is_live, page_parts, pages, results, runs, searches

HIDDEN = "hidden"
_MOST_TITLES, _OPENINGS, _OPENING_CHARACTERS = 5000, 300, 2000
_AT_ONCE = 2000  # addresses in one statement
_HIGHEST_FIRST = case({"high": 0, "average": 1, "low": 2}, value=tier_choices.c.tier, else_=3)
_IS_CHOSEN_PAGE = (pages.c.collection == tier_choices.c.collection) & (pages.c.url == tier_choices.c.url)


class NewResult(NamedTuple):
    url: str
    title: str = ""
    snippet: str = ""


class Book(NamedTuple):
    title: str
    author: str = ""
    part: str = ""
    url: str = ""
    minutes: int | None = None


class Placing(NamedTuple):
    """One place where an address ranks."""

    search_id: int
    rank: int
    keyword: str


def units(connection: Connection, collection: str) -> dict[str, str]:
    """The unit of each keyword key, or "" for none, in the syllabus's order."""
    topics = select(*syllabus_topics.c["keyword_key", "unit"]).filter_by(collection=collection)
    placed: dict[str, str] = dict(connection.execute(topics.order_by(syllabus_topics.c.position)).all())
    searched = select(searches.c.keyword_key).filter_by(collection=collection)
    searched = searched.group_by(searches.c.keyword_key).order_by(func.min(searches.c.id))
    return placed | {key: "" for key in connection.scalars(searched) if key not in placed}


def keywords(connection: Connection, collection: str) -> list[str]:
    """Those that were searched, in the syllabus's order."""
    made = histories(connection, collection)
    return [made[key][0].keyword for key in units(connection, collection) if key in made]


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
        {"keyword_key": key, "unit": unit_of[key], "position": position, "keyword": spelt.get(key)}
        for position, key in enumerate(order)
    ]
    insert = upsert(connection, syllabus_topics).values(collection=collection)
    placed = {name: insert.excluded[name] for name in ("unit", "position", "keyword")}
    connection.execute(
        insert.on_conflict_do_update(index_elements=["collection", "keyword_key"], set_=placed), rows
    )


def other_names(connection: Connection, collection: str) -> dict[str, list[str]]:
    """Those of each keyword key that has any."""
    return {key: one.other_names for key, one in remarks(connection, collection).items() if one.other_names}


def name_topics(connection: Connection, collection: str, names: Mapping[str, Sequence[str]]) -> None:
    topic = syllabus_topics.update().filter_by(collection=collection, keyword_key=bindparam("key"))
    connection.execute(topic, [{"key": key, "other_names": [*own] or None} for key, own in names.items()])


def delete_keyword(connection: Connection, collection: str, keyword_key: str) -> None:
    """Delete the keyword with its searches and corrections. Its pages stay in the collection."""
    for table in (searches, syllabus_topics, tier_choices, added_books):
        connection.execute(delete(table).filter_by(collection=collection, keyword_key=keyword_key))


def remarks(connection: Connection, collection: str) -> dict[str, Row[Any]]:
    """The other names and the note of each keyword key."""
    topics = select(*syllabus_topics.c["keyword_key", "other_names", "note"]).filter_by(collection=collection)
    return {topic.keyword_key: topic for topic in connection.execute(topics)}


def save_note(connection: Connection, collection: str, key: str, note: str) -> None:
    place_keywords(connection, collection, {key: ""})  # it may have no row yet
    topic = syllabus_topics.update().filter_by(collection=collection, keyword_key=key)
    connection.execute(topic, {"note": note or None})


def books(connection: Connection, collection: str, key: str | None = None) -> Sequence[Row[Any]]:
    return connection.execute(_of_topics(added_books, collection, key).order_by(added_books.c.number)).all()


def save_book(connection: Connection, collection: str, key: str, book: Book) -> None:
    number = 1 + max((other.number for other in books(connection, collection, key)), default=0)
    row = {"collection": collection, "keyword_key": key, "number": number}
    connection.execute(added_books.insert(), row | book._asdict())


def place_book(connection: Connection, collection: str, key: str, number: int, position: int) -> None:
    book = added_books.update().filter_by(collection=collection, keyword_key=key, number=number)
    connection.execute(book, {"position": position})


def delete_book(connection: Connection, collection: str, key: str, number: int) -> None:
    connection.execute(delete(added_books).filter_by(collection=collection, keyword_key=key, number=number))


def choices(connection: Connection, collection: str, key: str | None = None) -> Sequence[Row[Any]]:
    """Each with the id of the page at its address. A page's highest tier is first, as in `chosen_tier`."""
    chosen = _of_topics(tier_choices, collection, key).add_columns(pages.c.id.label("page_id"))
    chosen = chosen.outerjoin_from(tier_choices, pages, _IS_CHOSEN_PAGE)
    return connection.execute(chosen.order_by(_HIGHEST_FIRST, *tier_choices.c["url", "anchor"])).all()


def _of_topics(table: Table, collection: str, key: str | None) -> Any:
    rows = select(table).filter_by(collection=collection)
    return rows if key is None else rows.filter_by(keyword_key=key)


def choose_tier(
    connection: Connection,
    collection: str,
    key: str,
    url: str,
    anchor: str,
    tier: str | None,
    position: int | None = None,
) -> None:
    """Store a person's tier, or with None take it back.

    One for a section replaces that for its page, and one for the page replaces all for its sections.
    """
    page = {"collection": collection, "keyword_key": key, "url": url}
    replaced = delete(tier_choices).filter_by(**page).returning(tier_choices)
    if anchor:
        replaced = replaced.where(tier_choices.c.anchor.in_((anchor, "")))
    row: dict[str, Any] = page | {"anchor": anchor, "tier": tier, "position": position}
    for before in connection.execute(replaced).all():
        if position is None:
            row["position"] = before.position
        if tier == HIDDEN:
            row["earlier_tier"] = before.earlier_tier if before.tier == HIDDEN else before.tier
    if tier:
        connection.execute(tier_choices.insert(), row)


def chosen_tier() -> ColumnElement[Any]:
    """A column for a query that joins results and searches: the person's tier, or NULL."""
    choice = select(tier_choices.c.tier).where(
        tier_choices.c.collection == searches.c.collection,
        tier_choices.c.keyword_key == searches.c.keyword_key,
        tier_choices.c.url == results.c.url,
    )
    return choice.order_by(_HIGHEST_FIRST).limit(1).correlate(searches, results).scalar_subquery()


def is_in_tier(collection: str, tier: str) -> ColumnElement[bool]:
    """A condition on pages: that one of the collection's lists has them in this tier."""
    shown = select(results.c.page_id).join_from(results, searches).where(listed(collection))
    pinned = select(tier_choices.c.url).filter_by(collection=collection, tier=tier)
    of_results = shown.where(func.coalesce(chosen_tier(), results.c.tier) == tier)
    return pages.c.id.in_(of_results) | pages.c.url.in_(pinned)


def save_search(
    connection: Connection,
    collection: str,
    keyword: str,
    keyword_key: str,
    engine: str,
    hits: Sequence[NewResult],
    crawl_round: tuple[int, int] | None = None,
) -> int | None:
    """Returns the search's id, or None when another worker has made this search in this round."""
    crawl_id, round_ = crawl_round or (None, None)
    search = upsert(connection, searches).values(
        collection=collection,
        keyword=keyword,
        keyword_key=keyword_key,
        engine=engine,
        searched_at=now(connection),
        crawl_id=crawl_id,
        round=round_,
    )
    search_id = connection.scalar(search.on_conflict_do_nothing().returning(searches.c.id))
    if search_id is not None and hits:
        connection.execute(
            results.insert().values(search_id=search_id, outcome=Outcome.PENDING),
            [{"rank": rank, **hit._asdict()} for rank, hit in enumerate(hits, 1)],
        )
    return search_id


def update_result(connection: Connection, search_id: int, rank: int, **values: Any) -> None:
    connection.execute(results.update().filter_by(search_id=search_id, rank=rank), values)


def save_judgement(connection: Connection, search_id: int, by_rank: list[dict[str, Any]], **how: Any) -> None:
    """Each of `by_rank` names its result by `at_rank`. `how` are values of the search itself."""
    if by_rank:
        connection.execute(
            results.update().filter_by(search_id=search_id, rank=bindparam("at_rank")), by_rank
        )
    connection.execute(searches.update().filter_by(id=search_id), how)


def latest_search_ids(collection: str) -> Select[Any]:
    """A subquery: for each of the collection's keywords, the search whose list stands."""
    ranked = by_standing(collection)
    return select(ranked.c.id).where(ranked.c.standing == 1)


def by_standing(collection: str) -> Subquery:
    """The collection's searches with their `standing`, which is 1 for the list that a keyword shows.

    Whole searches go before those that were stopped or mostly failed, and those before searches without
    a judged result. Among equals the newest is first. So a bad day never replaces a good list.
    """
    search, result = searches.alias("search"), results.alias("result")
    is_left_out = result.c.outcome.in_((Outcome.NEAR_DUPLICATE, Outcome.OPINION))
    judged = func.count().filter(result.c.tier.is_not(None) | is_left_out)
    pending = func.count().filter(result.c.outcome == Outcome.PENDING)
    failed = func.count().filter(result.c.outcome.in_(PASSING_FAILURES))
    shortfall = case((judged == 0, 2), ((pending > 0) | (2 * failed > func.count()), 1), else_=0)
    standing = func.row_number().over(
        partition_by=search.c.keyword_key, order_by=(shortfall, search.c.id.desc())
    )
    query = select(search, (judged > 0).label("is_judged"), standing.label("standing"))
    query = query.outerjoin_from(search, result, result.c.search_id == search.c.id)
    return query.where(search.c.collection == collection).group_by(search.c.id).subquery()


def listed(collection: str) -> ColumnElement[bool]:
    """A condition on results joined with searches: those that the reading lists show.

    They are the results of the searches that stand, and earlier ones that a person gave a tier.
    """
    stands = searches.c.id.in_(latest_search_ids(collection))
    return (searches.c.collection == collection) & (stands | chosen_tier().is_not(None))


def histories(connection: Connection, collection: str, key: str | None = None) -> dict[str, list[Row[Any]]]:
    """The searches of each keyword key, or of one, with the search that stands first."""
    ranked = by_standing(collection)
    query = select(ranked).order_by(ranked.c.standing)
    made = defaultdict(list)
    for search in connection.execute(query if key is None else query.filter_by(keyword_key=key)):
        made[search.keyword_key].append(search)
    return made


def last_searched_in(connection: Connection, keyword_key: str) -> str | None:
    collections = select(searches.c.collection).filter_by(keyword_key=keyword_key)
    return connection.scalar(collections.order_by(searches.c.id.desc()).limit(1))


def is_searched(connection: Connection, crawl_id: int, round_: int, keyword_key: str) -> bool:
    search = select(searches.c.id).filter_by(crawl_id=crawl_id, round=round_, keyword_key=keyword_key)
    return connection.scalar(search) is not None


def count_searched(connection: Connection, crawl_id: int | None) -> int:
    """How many keywords the crawl has searched in its present round."""
    made = select(func.count()).join_from(searches, crawls)
    made = made.where(crawls.c.id == crawl_id, searches.c.round == crawls.c.round)
    return connection.execute(made).scalar_one()


def arguments_of(connection: Connection, collection: str, keyword_key: str = "") -> dict[str, str]:
    """The recorded arguments of the search behind a keyword's list, or else behind the collection's newest.

    They name the engine that answered, also where the run left that to the settings.
    """
    made = select(searches).where(searches.c.id.in_(latest_search_ids(collection)))
    search = connection.execute(
        made.order_by(searches.c.keyword_key != keyword_key, searches.c.id.desc()).limit(1)
    ).first()
    if search is None:
        return {}
    arguments = run_arguments(connection, search.crawl_id)
    return arguments if "engine_url" in arguments else {"engine": search.engine} | arguments


def run_arguments(connection: Connection, crawl_id: int | None) -> dict[str, str]:
    latest = select(runs.c.arguments).filter_by(crawl_id=crawl_id).order_by(runs.c.id.desc()).limit(1)
    return (crawl_id and connection.scalar(latest)) or {}


def placings_by_url(connection: Connection, crawl_id: int, round_: int) -> dict[str, list[Placing]]:
    found = select(*results.c["url", "search_id", "rank"], searches.c.keyword).join(searches)
    placings = defaultdict(list)
    for url, *placing in connection.execute(found.filter_by(crawl_id=crawl_id, round=round_)):
        placings[url].append(Placing(*placing))
    return placings


def results_to_list(connection: Connection, collection: str, search_ids: Iterable[int]) -> Sequence[Row[Any]]:
    """The results of some searches, and all that a person gave a tier, by rank."""
    is_asked = searches.c.id.in_(bindparam(None, list(search_ids), expanding=True, literal_execute=True))
    author = pages.c.fields["author"].label("author")
    found = _with_pages(results, chosen_tier().label("choice"), pages.c.published, author)
    found = found.where(searches.c.collection == collection, is_asked | chosen_tier().is_not(None))
    return connection.execute(found.order_by(results.c.rank)).all()


def results_to_judge(connection: Connection, search_id: int) -> Sequence[Row[Any]]:
    found = _with_pages(results, pages.c.signature).where(searches.c.id == search_id)
    return connection.execute(found.order_by(results.c.rank)).all()


def listed_results(connection: Connection, collection: str) -> Sequence[Row[Any]]:
    """Those of live pages, with their keywords and sites."""
    found = _with_pages(
        *results.c["page_id", "outcome", "score", "tier", "reason"],
        chosen_tier().label("choice"),
        searches.c.keyword,
        pages.c.site,
    )
    return connection.execute(found.where(listed(collection), pages.c.id.is_not(None), is_live)).all()


def result_addresses(connection: Connection, collection: str, key: str) -> Sequence[Row[str, str]]:
    """The address of each result that a keyword ever had, with that of its page."""
    found = _with_pages(results.c.url, pages.c.url).distinct()
    return connection.execute(
        found.where(searches.c.collection == collection, searches.c.keyword_key == key)
    ).all()


def results_of_page(
    connection: Connection, collection: str, page_id: int, url: str
) -> Sequence[Row[*tuple[Any, ...]]]:
    """The listed results that the page was read for, or that were a scan at its address."""
    is_read = (results.c.page_id == page_id) & results.c.outcome.in_(READ_RESULTS)
    is_scan = (results.c.url == url) & (results.c.outcome == Outcome.SCAN)
    found = select(*results.c["search_id", "rank"], searches.c.keyword).join_from(results, searches)
    return connection.execute(found.where(listed(collection), is_read | is_scan)).all()


def densities(connection: Connection, collection: str) -> Sequence[Row[Any]]:
    """The keyword key, rank and density of each result that has a tier in a list that stands."""
    found = select(searches.c.keyword_key, *results.c["rank", "density"]).join_from(results, searches)
    stands = searches.c.id.in_(latest_search_ids(collection))
    return connection.execute(found.where(stands, results.c.tier.is_not(None))).all()


def gone_pages(connection: Connection, collection: str) -> set[int | str]:
    """Their ids and their addresses."""
    gone = select(*pages.c["id", "url"]).where(pages.c.collection == collection, ~is_live)
    return set(chain.from_iterable(connection.execute(gone)))


def outlined_pages(connection: Connection, page_ids: Sequence[int]) -> dict[int, Row[Any]]:
    found = select(pages, page_parts.c.outline).outerjoin(page_parts).where(pages.c.id.in_(page_ids))
    return {page.id: page for page in connection.execute(found)}


def titles_at(connection: Connection, collections: Iterable[str], urls: Iterable[str]) -> dict[str, str]:
    stored = select(*pages.c["url", "title"]).where(pages.c.collection.in_(list(collections)))
    found = (connection.execute(stored.where(pages.c.url.in_(some))) for some in chunked(urls, _AT_ONCE))
    return {url: title for rows in found for url, title in rows}


def searched_collections(connection: Connection) -> Sequence[str]:
    """The one that was searched last is first."""
    names = select(searches.c.collection).group_by(searches.c.collection)
    return connection.scalars(names.order_by(func.max(searches.c.id).desc())).all()


def page_with_parts(connection: Connection, collection: str, url: str) -> Row[Any]:
    stored = select(pages, page_parts).outerjoin(page_parts)
    return connection.execute(stored.where(pages.c.collection == collection, pages.c.url == url)).one()


def signatures(connection: Connection, page_ids: Iterable[int]) -> dict[int, bytes]:
    return dict(connection.execute(select(*pages.c["id", "signature"]).where(pages.c.id.in_(page_ids))).all())


def sample_text(connection: Connection, collections: list[str]) -> str:
    """The titles and openings of the newest pages."""
    titles = (
        select(pages.c.title).where(pages.c.collection.in_(collections), is_live).order_by(pages.c.id.desc())
    )
    openings = titles.with_only_columns(func.substr(pages.c.text, 1, _OPENING_CHARACTERS)).limit(_OPENINGS)
    return "\n".join([*connection.scalars(titles.limit(_MOST_TITLES)), *connection.scalars(openings)])


def _with_pages(*columns: Any) -> Any:
    return select(*columns).join_from(results, searches).outerjoin(pages, pages.c.id == results.c.page_id)
