from sqlalchemy import select

from tests.spiders.helpers import prose
from tests.stored import add_pages
from webmine.store.database import Collection
from webmine.store.duplicates import mark_duplicates, mark_orphans
from webmine.store.pages import delete_pages
from webmine.store.schema import pages


def marks(store):
    with store.read() as connection:
        return {row.url: row.duplicate_of for row in connection.execute(select(pages)) if row.duplicate_of}


def test_looking_for_identical_texts_keeps_the_near_copies_that_still_are(store):
    text = prose(1, 300)
    add_pages(store, "c", {"a": text, "b": text + " Printed today.", "c": text + " Page two."})
    mark_duplicates(Collection(store, "c"), near=True)
    add_pages(store, "c", {"c": prose(2), "d": text, "e": text + " New."})

    mark_duplicates(Collection(store, "c"), near=False)

    assert marks(store) == {"b": "a", "d": "a"}


def test_only_the_copies_of_a_deleted_page_are_marked_anew(store):
    ids = add_pages(store, "c", dict.fromkeys("abc", prose(1)) | dict.fromkeys("de", prose(2)))
    mark_duplicates(Collection(store, "c"), near=True)
    with store.write() as connection:
        delete_pages(connection, [ids["a"]])
        mark_orphans(connection, "c")
    assert marks(store) == {"c": "b", "e": "d"}
