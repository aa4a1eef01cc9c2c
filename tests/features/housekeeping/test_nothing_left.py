"""No word of a deleted page stays anywhere in the data folder."""

import os
import shutil

import pytest
from sqlalchemy import Engine, event

from tests.features.housekeeping.test_tidying import BEES, ZORBS, fill
from tests.servers import page
from tests.spiders.helpers import prose
from tests.stored import add_pages
from tests.traces import traces
from webmine import api

pytestmark = pytest.mark.slow


class Killed(BaseException):
    pass


def test_a_removed_site_leaves_no_word_in_what_undo_brings_back(store):
    fill(store)
    for category in api.load_taxonomy(store, "notes").categories:
        api.rename_category(store, "notes", category.number, f"Group {category.number}")
    assert "taxonomy_steps" in traces(store.directory, "quux")

    api.remove_pages(store, "notes", site="zorb.test")

    assert traces(store.directory, "quux") == traces(store.directory, "zorbl") == []
    api.undo(store, "notes")
    api.undo(store, "notes")
    assert not any(one.name.startswith("Group") for one in api.load_taxonomy(store, "notes").categories)


def test_no_word_stays_when_too_few_pages_are_left_to_describe(store):
    texts = {f"https://zorb.test/{n}": f"{ZORBS} {BEES * (n % 2)} Slope {n}." for n in range(8)}
    add_pages(store, "notes", texts | {"https://bees.test/": BEES})
    api.cluster_collection(store, "notes", api.Recipe(k=2))
    api.remove_pages(store, "notes", site="zorb.test")
    assert traces(store.directory, "quux") == []


def test_a_copied_folder_loses_its_cache(store, tmp_path):
    words = [f"quux{a}{b}{c}" for a in "bcdfghjk" for b in "bcdfghjklm" for c in "bcdfghjkmp"]
    texts = {f"https://a.test/{n}": " ".join(words[n % 4 * 200 :][:200] + words[::7]) for n in range(8)}
    add_pages(store, "notes", texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("webmine.features.categories.units._WORTH_CACHING", 0)
        api.cluster_collection(store, "notes", api.Recipe(k=2))
    store.close()
    copy = shutil.copytree(store.directory, tmp_path / "copy")
    assert any(place.startswith("cache") for place in traces(copy, "quux"))

    with api.Store(copy) as copied:
        api.delete_collection(copied, "notes")
        assert traces(copy, "quux") == []


@pytest.mark.parametrize("command", ["collection delete notes --yes", "remove --site zorb.test --yes"])
def test_a_tidying_that_is_killed_after_its_commit_is_finished_by_the_next_command(store, webmine, command):
    fill(store)
    statements = []

    def die_after_deleting(connection, cursor, statement, *_):
        if "commit" in statements:
            raise Killed
        statements.append(statement)

    def note_commit(connection):
        if any(statement.startswith("DELETE FROM pages") for statement in statements):
            statements.append("commit")

    listeners = {"before_cursor_execute": die_after_deleting, "commit": note_commit}
    for name, listener in listeners.items():
        event.listen(Engine, name, listener)
    try:
        with pytest.raises(Killed):
            if "delete" in command:
                api.delete_collection(store, "notes")
            else:
                api.remove_pages(store, "notes", site="zorb.test")
    finally:
        for name, listener in listeners.items():
            event.remove(Engine, name, listener)
    assert not list(store.directory.glob("reports/*"))

    webmine.run(*command.split(), check=False)

    assert traces(store.directory, "quux") == []


def test_a_page_that_turns_noindex_leaves_no_word(webmine, store, answer):
    paths = [f"/{n}" for n in range(6)]
    routes = {path: page(f"Bees {path}", f"{BEES} {prose(path)}") for path in paths}
    secret = page("Quuxball", f"{ZORBS} " * 6)
    site = answer(routes | {"/": page("Home", prose("home"), [*paths, "/secret"]), "/secret": secret})
    webmine.crawl("site", url=f"{site.url}/", k=2)
    assert "reports/site.html" in traces(store.directory, "quux")

    site.routes["/secret"] = secret.replace("<head>", '<head><meta name="robots" content="noindex">')
    webmine.crawl("site", url=f"{site.url}/", k=2)

    assert traces(store.directory, "quux") == []
    assert f"{site.url}/secret" in (store.directory / "digests/site.html").read_text()
    assert "Bees /1" in (store.directory / "reports/site.html").read_text()


def test_an_upload_that_no_run_names_goes_with_the_next_tidying(store):
    fill(store)
    old, fresh = (store.directory / "uploads" / (digit * 16) for digit in "01")
    for folder in (old, fresh):
        folder.mkdir(parents=True)
        (folder / "notes.txt").write_text(ZORBS)
    os.utime(old, (0, 0))
    api.delete_collection(store, "notes")
    assert not old.exists() and fresh.exists()  # a trial may be reading that one


def test_one_page_among_many_leaves_no_word_though_nothing_is_made_anew(store, monkeypatch):
    texts = {f"https://bees.test/{n}": f"{BEES if n % 2 else prose(0, 20)} Swarm {n}." for n in range(60)}
    add_pages(store, "notes", texts | {"https://zorb.test/": "Quuxlets, as it once said."})
    add_pages(store, "notes", {"https://zorb.test/": ZORBS})
    api.cluster_collection(store, "notes", api.Recipe(k=2))
    api.write_report(store, "notes")
    monkeypatch.setattr("webmine.store.maintenance._SMALL_BYTES", 0)
    monkeypatch.delattr("webmine.features.categories.draft.revise")

    api.remove_pages(store, "notes", ["zorb.test"])

    assert traces(store.directory, "quux") == []
    assert sum(one.size for one in api.load_taxonomy(store, "notes").categories) == 60
