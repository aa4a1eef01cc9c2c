"""Made-up pages on clearly different subjects. A page's address starts with its subject."""

import os
import random
from collections import Counter

from tests.stored import add_pages
from webmine.features.categories import Recipe, category_names, cluster_collection, schema
from webmine.store.database import Collection
from webmine.store.pages import stream_pages

WORDS = {
    "sport": "goal striker referee penalty league stadium coach defender trophy keeper midfield captain",
    "law": "statute verdict judge plaintiff tribunal appeal witness barrister contract tenant decree jury",
    "food": "recipe butter oven flour garlic simmer pastry onion roast sauce dough pepper",
    "space": "orbit comet galaxy telescope rocket planet nebula lunar asteroid gravity crater satellite",
    "music": "violin chorus melody tempo concerto piano rhythm soprano chord opera cello sonata",
}
C = "news"
_TABLES = (schema.taxonomies, schema.categories, schema.filings, schema.taxonomy_centres)
_MADE = {}


def text(subject, seed, words=40):
    chance = random.Random(f"{subject}{seed}")
    return " ".join(chance.choices(WORDS[subject].split(), k=words))


def url(subject, number):
    return f"https://{subject}.test/{subject}-{number}"


def add(store, subjects, numbers=range(12)):
    return add_pages(store, C, {url(s, n): text(s, n) for n in numbers for s in subjects})


def clustered(store, subjects=("sport", "law", "food")):
    """Add the pages and cluster them. An empty store gets a copy of what the first such call made."""
    is_empty = sorted(add(store, subjects).values()) == list(range(1, 12 * len(subjects) + 1))
    if not is_empty:
        return recluster(store, len(subjects))
    key = tuple(subjects), os.environ.get("WEBMINE_MODEL")
    if key not in _MADE:
        made = recluster(store, len(subjects))
        with store.read() as connection:
            _MADE[key] = (
                made,
                {table: connection.execute(table.select()).mappings().all() for table in _TABLES},
            )
        return made
    made, tables = _MADE[key]
    with store.write() as connection:
        for table, rows in tables.items():  # without the taxonomy's id, so that its sequence goes on
            connection.execute(table.insert(), [{k: v for k, v in row.items() if k != "id"} for row in rows])
    return made


def recluster(store, k, seed=0, **options):
    return cluster_collection(Collection(store, C), Recipe(k=k, seed=seed), **options)


def filed(store, taxonomy=None):
    """The name of each address's category."""
    with store.read() as connection:
        names = category_names(connection, C, taxonomy)
        return {p.url: names[p.id] for p in stream_pages(connection, C, "id", "url") if p.id in names}


def name_of(store, subject):
    return Counter(name for page, name in filed(store).items() if subject in page).most_common(1)[0][0]


def subjects_in(store, name):
    return Counter(page.split("/")[2].split(".")[0] for page, own in filed(store).items() if own == name)
