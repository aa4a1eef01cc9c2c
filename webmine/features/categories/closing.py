"""Bringing the taxonomies up to date at the close of a crawl."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from webmine.features.categories.classify import classify_pages, file_arrivals
from webmine.features.categories.draft import Contested, Draft, revise
from webmine.features.categories.evaluation import assess, evaluate_taxonomy
from webmine.features.categories.queries import reading
from webmine.features.categories.reclustering import draft_for, recluster
from webmine.features.categories.taxonomy import MAIN_TAXONOMY, Clustering, Recipe, Taxonomy
from webmine.store.database import Collection
from webmine.text.messages.wording import counted

_FEW_PAGES = 20  # too few for the categories made from them to be worth keeping
_MANY_PAGES = 200  # from here on, a few new pages are no reason to read all of them again
_GROWTH = 1.1  # times the pages that were last read together
_OUTGROWN = 10  # times the pages that were clustered


def analyse_topics(collection: Collection, k: int | None = None) -> Clustering | None:
    """Bring the taxonomies up to date after a crawl. None without pages.

    The main one is clustered the first time, for another k, and when it is an unedited sketch of a far
    smaller collection. Otherwise its categories stay, and new pages are filed under them. It is evaluated
    whenever all its pages had to be read.
    """
    if not (pages := reading.count_pages(collection)):
        return None
    known = reading.list_taxonomies(collection)
    main = known.pop(0) if known and known[0].name == MAIN_TAXONOMY else None
    notes = None
    if main is None or _needs_clustering(main, k, pages):
        recipe = replace(main.recipe, k=main.recipe.k if k is None else k) if main else Recipe(k=k)
        with suppress(Contested):
            draft, notes = revise(partial(draft_for, collection, MAIN_TAXONOMY, recipe), _cluster)
            assess(draft)
    if notes is None:
        main = reading.require_taxonomy(collection, MAIN_TAXONOMY)
        notes, read_all = _file_new_pages(collection, main)
        if read_all or (main.filed < _MANY_PAGES and (main.evaluation is None or main.evaluation.outdated)):
            evaluate_taxonomy(collection)
        if k not in (None, main.recipe.k):
            notes.append(f"It was being edited, so it was not clustered again. Run `webmine cluster -k {k}`.")
        elif notes and pages >= 2 * main.clustered:
            notes.append(
                f"Its categories were made from {counted(main.clustered, 'page')}. "
                "`webmine cluster` looks for new subjects, and keeps your edits."
            )
    for other in known:
        notes += _file_new_pages(collection, other)[0]
    main = reading.require_taxonomy(collection)
    return Clustering(main, notes, reading.typical_examples(collection, main))


def _cluster(draft: Draft) -> list[str]:
    """The names of a first sketch are not worth fetching and loading a model."""
    draft.names_by_meaning = len(draft.units.versions) >= _FEW_PAGES
    return recluster(draft)


def _needs_clustering(taxonomy: Taxonomy, k: int | None, pages: int) -> bool:
    if k not in (None, taxonomy.recipe.k) or not taxonomy.filed:
        return True
    is_edited = taxonomy.set_aside or any(category.kept for category in taxonomy.categories)
    if is_edited or taxonomy.recipe.set_name or pages <= taxonomy.clustered:
        return False
    if taxonomy.clustered < (taxonomy.recipe.k or 0):
        return True
    return pages >= (2 if taxonomy.clustered < _FEW_PAGES else _OUTGROWN) * taxonomy.clustered


def _file_new_pages(collection: Collection, taxonomy: Taxonomy) -> tuple[list[str], bool]:
    """Return notes, and whether all pages were read again for it."""
    if not (waiting := taxonomy.filed and reading.count_unfiled(collection, taxonomy)):
        return [], False
    with collection.read() as connection:
        centres = reading.load_centres(connection, taxonomy.id)
    filed, read_all = None, False
    if not centres or centres.pages < _MANY_PAGES or taxonomy.filed + waiting > _GROWTH * centres.pages:
        with suppress(Contested):
            filed, read_all = len(classify_pages(collection, taxonomy=taxonomy.name).filed), True
    if filed is None and (filed := file_arrivals(collection, taxonomy.name)) is None:
        cause = f"The taxonomy {taxonomy.name!r} is being edited, so {counted(waiting, 'page')} must wait."
        return [f"{cause} The next crawl files them, as does `webmine classify`."], False
    note = f"Filed {counted(filed, 'new or changed page')} under the taxonomy {taxonomy.name!r}."
    after = reading.require_taxonomy(collection, taxonomy.name) if taxonomy.deleted else taxonomy
    if (aside := after.set_aside - taxonomy.set_aside) > 0:
        note += f" Set aside, for being like a deleted category: {counted(aside, 'page')}."
    return [note], read_all
