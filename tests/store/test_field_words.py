import random

from sqlalchemy import func, select

from webmine.pages.document import Document
from webmine.store.fulltext.fields import having_field
from webmine.store.pages import delete_pages, save_pages
from webmine.store.prepared import prepare_page
from webmine.store.schema import field_words


def save(connection, number, label=None, **fields):
    page = prepare_page(Document("A text.", fields=fields), f"http://a.example/{number}", label=label)
    return save_pages(connection, "c", [page])[page.url]


def found(connection, *asked, **how):
    return set(connection.scalars(having_field(connection, *asked, **how)))


def test_the_index_agrees_with_reading_every_field(any_store):
    rng = random.Random(0)

    def phrase():
        return " ".join(rng.choices(["ann", "bo", "çy", "7"], k=rng.randint(1, 3)))

    with any_store.write() as connection:
        stored = {}
        for number in range(30):
            fields = {name: [phrase() for _ in range(rng.randrange(3))] for name in "ab"}
            stored[save(connection, number % 20, **fields)] = fields
        for _ in range(30):
            name, words = rng.choice(["a", "b", ""]), phrase()
            entries = {n: one[name] if name else one["a"] + one["b"] for n, one in stored.items()}
            holding = {
                n for n, own in entries.items() if any({*words.split()} <= {*one.split()} for one in own)
            }
            assert found(connection, name, words.upper()) == holding
            assert found(connection, name, words, exactly=True) == {n for n in entries if words in entries[n]}
            assert found(connection, name, "") == {n for n in entries if entries[n]}


def test_a_label_stays_with_its_page_and_all_goes_with_it(any_store):
    with any_store.write() as connection:
        page_id = save(connection, 1, "Sport", price=5)
        save(connection, 1, price=6)
        assert found(connection, "label", "sport") == found(connection, "price", "6") == {page_id}
        assert found(connection, "price", "5") == set()
        delete_pages(connection, [page_id])
        assert connection.scalar(select(func.count()).select_from(field_words)) == 0
