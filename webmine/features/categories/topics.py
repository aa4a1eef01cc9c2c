"""Topic clustering of a stored collection: on request, and at the close of a crawl."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from webmine.errors import InputError
from webmine.features.categories.arrivals import file_arrivals
from webmine.features.categories.categories import clean_name
from webmine.features.categories.classify import classify_pages, file_waiting
from webmine.features.categories.editing.draft import Draft, make_draft
from webmine.features.categories.editing.reclustering import recluster
from webmine.features.categories.editing.revising import Contested, revise
from webmine.features.categories.evaluate import assess, evaluate_taxonomy
from webmine.features.categories.loading import (
    Member,
    Taxonomy,
    count_unfiled,
    list_taxonomies,
    require_taxonomy,
    typical_examples,
)
from webmine.features.categories.queries import topic_pages
from webmine.features.categories.queries.taxonomies import MAIN_TAXONOMY, taxonomy_rows
from webmine.features.categories.queries.taxonomy_changes import centres_state
from webmine.features.categories.recipe import Recipe
from webmine.store.database import Collection, Store
from webmine.text.messages.wording import counted

_FEW_PAGES = 20  # too few for the categories made from them to be worth keeping
_MANY_PAGES = 200  # from here on, a few new pages are no reason to read all of them again
_GROWTH = 1.1  # times the pages that were last read together
_OUTGROWN = 10  # times the pages that were clustered


@dataclass(frozen=True)
class Topics:
    taxonomy: Taxonomy
    notes: list[str]
    examples: dict[int, list[Member]]  # the most typical of each category


def cluster_collection(
    collection: Collection,
    recipe: Recipe | None = None,
    *,
    taxonomy: str | None = None,
    fresh: bool = False,
    new: bool = False,
) -> Topics:
    """Make a taxonomy, or cluster one again around its edits; `fresh` forgets them.

    Unless it is named, the taxonomy is the main one, or for a saved set the one with the set's name.
    With `new`, a name that is in use is refused.
    """
    recipe = recipe or Recipe()
    name = clean_name(taxonomy or recipe.set_name or MAIN_TAXONOMY)

    def may_renew(earlier: Recipe) -> bool:
        """A set that shares its name with the taxonomy of other pages must not replace it."""
        return not new and (bool(taxonomy) or recipe.set_name in (None, earlier.set_name))

    draft, notes = _cluster(collection, name, recipe, fresh, may_renew)
    if draft.head is None and draft.name != MAIN_TAXONOMY:
        notes.append(f"To use it in other commands, add --taxonomy {shlex.quote(draft.name)}.")
    return _topics_of(collection.store, require_taxonomy(collection, draft.name), notes)


def analyse_topics(collection: Collection, k: int | None = None) -> Topics | None:
    """Bring the taxonomies up to date after a crawl. None without pages.

    The main one is clustered the first time, for another k, and when it is an unedited sketch of a far
    smaller collection. Otherwise its categories stay, and new pages are filed under them. It is evaluated
    whenever all its pages had to be read.
    """
    with collection.read() as connection:
        pages = topic_pages.count_scope(
            connection, topic_pages.live(topic_pages.whole_collection(collection.name))
        )
    if not pages:
        return None
    known = list_taxonomies(collection)
    main = known.pop(0) if known and known[0].name == MAIN_TAXONOMY else None
    notes = None
    if main is None or _needs_clustering(main, k, pages):
        recipe = replace(main.recipe, k=main.recipe.k if k is None else k) if main else Recipe(k=k)
        with suppress(Contested):
            draft, notes = _cluster(collection, MAIN_TAXONOMY, recipe)
            assess(collection.store, draft)
    if notes is None:
        main = require_taxonomy(collection, MAIN_TAXONOMY)
        notes = _file_and_evaluate(collection.store, main)
        if k not in (None, main.recipe.k):
            notes.append(f"It was being edited, so it was not clustered again. Run `webmine cluster -k {k}`.")
        elif notes and pages >= 2 * main.clustered:
            notes.append(
                f"Its categories were made from {counted(main.clustered, 'page')}. "
                "`webmine cluster` looks for new subjects, and keeps your edits."
            )
    for other in known:
        notes += _file_new_pages(collection.store, other)[0]
    return _topics_of(collection.store, require_taxonomy(collection), notes)


def _topics_of(store: Store, taxonomy: Taxonomy, notes: list[str]) -> Topics:
    return Topics(taxonomy, notes, typical_examples(store, taxonomy))


def _needs_clustering(taxonomy: Taxonomy, k: int | None, pages: int) -> bool:
    if k not in (None, taxonomy.recipe.k) or not taxonomy.filed:
        return True
    is_edited = taxonomy.set_aside or any(category.kept for category in taxonomy.categories)
    if is_edited or taxonomy.recipe.set_name or pages <= taxonomy.clustered:
        return False
    if taxonomy.clustered < (taxonomy.recipe.k or 0):
        return True
    return pages >= (2 if taxonomy.clustered < _FEW_PAGES else _OUTGROWN) * taxonomy.clustered


def _file_and_evaluate(store: Store, main: Taxonomy) -> list[str]:
    notes, read_all = _file_new_pages(store, main)
    is_stale = main.evaluation is None or main.evaluation.outdated
    if read_all or (is_stale and main.filed < _MANY_PAGES):
        evaluate_taxonomy(Collection(store, main.collection))
    return notes


def _file_new_pages(store: Store, taxonomy: Taxonomy) -> tuple[list[str], bool]:
    """Return notes, and whether all pages were read again for it."""
    waiting = count_unfiled(store, taxonomy) if taxonomy.filed else 0
    if not waiting:
        return [], False
    with store.read() as connection:
        centres = centres_state(connection, taxonomy.id)
    filed, read_all = None, False
    if not centres or centres.pages < _MANY_PAGES or taxonomy.filed + waiting > _GROWTH * centres.pages:
        with suppress(Contested):
            filed, read_all = (
                len(classify_pages(Collection(store, taxonomy.collection), taxonomy=taxonomy.name).filed),
                True,
            )
    if filed is None:
        filed = file_arrivals(Collection(store, taxonomy.collection), taxonomy.name)
    if filed is None:
        cause = f"The taxonomy {taxonomy.name!r} is being edited, so {counted(waiting, 'page')} must wait."
        return [f"{cause} The next crawl files them, as does `webmine classify`."], False
    note = f"Filed {counted(filed, 'new or changed page')} under the taxonomy {taxonomy.name!r}."
    aside = (
        require_taxonomy(Collection(store, taxonomy.collection), taxonomy.name).set_aside
        if taxonomy.deleted
        else 0
    )
    if aside > taxonomy.set_aside:
        note += (
            f" Set aside, for being like a deleted category: {counted(aside - taxonomy.set_aside, 'page')}."
        )
    return [note], read_all


def _cluster(
    collection: Collection,
    name: str,
    recipe: Recipe,
    fresh: bool = False,
    may_renew: Callable[[Recipe], bool] = lambda earlier: True,
) -> tuple[Draft, list[str]]:
    def change(draft: Draft) -> list[str]:
        if draft.head and not may_renew(Recipe(**draft.head.recipe)):
            raise InputError(
                f"There is already a taxonomy {draft.name!r}. Make a new one under another name."
            )
        if not len(draft.labels):
            where = (
                f"set {draft.recipe.set_name!r}"
                if draft.recipe.set_name
                else f"collection {collection.name!r}"
            )
            raise InputError(f"The {where} has no pages to cluster.")
        if fresh:
            draft.categories = {}
        if any(category.kept for category in draft.categories.values()) and draft.waiting().any():
            file_waiting(collection.store, draft)
        notes = recluster(draft)
        draft.step = f"Clustered {counted(len(draft.units.digests), 'page')} again."
        draft.head_changes = {"clustered": len(draft.units.digests), "evaluation": None, "classifier": None}
        return notes

    return revise(collection.store, lambda: _open(collection, name, recipe), change)


def _open(collection: Collection, name: str, recipe: Recipe) -> Draft:
    with collection.read() as connection:
        rows = taxonomy_rows(connection, collection.name)
        head = next((row for row in rows if row.name.casefold() == name.casefold()), None)
        if head is None and name.casefold() == MAIN_TAXONOMY:
            name = MAIN_TAXONOMY
        earlier = Recipe(**head.recipe) if head else Recipe()
        if recipe.set_name:
            scope = topic_pages.set_and_moved(connection, collection.name, recipe.set_name, head and head.id)
        elif head and earlier.set_name:
            scope = topic_pages.filed_in(head.id)
        else:
            scope = topic_pages.whole_collection(collection.name)
    recipe = replace(
        recipe, set_name=recipe.set_name or earlier.set_name, by=recipe.by or earlier.by or "page"
    )
    return make_draft(collection, head.name if head else name, head, recipe, topic_pages.live(scope))
