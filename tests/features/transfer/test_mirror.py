"""A folder of Markdown that follows a collection."""

import os
import random
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml

from tests.servers import redirect
from tests.spiders.helpers import article, prose
from tests.stored import add_pages
from webmine import api
from webmine.features.transfer.mirror.folder import Folder
from webmine.features.transfer.mirror.syncing import MEMO, mirror_collection
from webmine.pages.document import Document
from webmine.store.database import Collection

A = "http://a.test/"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "out" / "mirror"


def mirror(store, folder):
    return mirror_collection(Collection(store, "c"), folder)


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != MEMO)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in found}


def stamps(folder):
    return {
        path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in folder.rglob("*") if path.is_file()
    }


def front_matter(text):
    return yaml.safe_load(text.split("---\n")[1])


def paths_by_url(folder):
    texts = files(folder).items()
    return {front_matter(text)["url"]: path for path, text in texts if text.startswith("---\nurl")}


def broken_links(folder):
    return [
        (path, link)
        for path, text in files(folder).items()
        for link in re.findall(r"\]\((?!http)([^)#]+)", text)
        if not ((folder / path).parent / unquote(link)).is_file()
    ]


def test_a_crawl_keeps_it_in_step_and_links_lead_to_the_files(webmine, answer, folder):
    links = '<a href="/old#Wax">wax</a>, <a href="docs/new">news</a> and <a href="http://b.test/?token=s3">more</a>'
    head = '<meta property="article:published_time" content="2024-01-31">'
    site = answer(
        {
            "/": f"<title>Front: page</title>{head}<p>{prose('front')} See {links}.</p>",
            "/old": redirect("/docs/bees.html"),
            "/docs/bees.html": f'<title>Bees</title><p>{prose("bees")}</p><h2 id="Wax">2. Their wax</h2>'
            f'<p>{prose("wax")} Go <a href="/">home</a>.</p>',
        }
    )

    def crawl():
        webmine.crawl("site", url=site.url, collection="c", cluster="no", mirror_to=folder)
        return {path.partition("/")[2] or path: text for path, text in files(folder).items()}

    first = crawl()
    assert set(first) == {"index.md", "docs/bees.md", "llms.txt"}
    about = front_matter(first["index.md"])
    assert (about["title"], str(about["published"])) == ("Front: page", "2024-01-31") and about["updated"]
    assert "[wax](docs/bees.md#2-their-wax)" in first["index.md"] and "s3" not in first["index.md"]
    assert "\n# Bees\n" in first["docs/bees.md"] and "[home](../index.md)" in first["docs/bees.md"]
    assert re.search(r"- \[Bees\]\(127.*/docs/bees.md\)", first["llms.txt"])

    site.routes["/docs/new"] = article("news")
    del site.routes["/docs/bees.html"]
    second = crawl()
    assert set(second) == {"index.md", "docs/new.md", "llms.txt"}
    assert "[news](docs/new.md)" in second["index.md"] and "[wax](http" in second["index.md"]
    assert "2 pages, 0 written, 0 deleted" in webmine.run("mirror", folder).stdout


def test_only_what_changed_is_touched(any_store, folder):
    texts = {f"{A}{n}": f"Page {n}." for n in range(4)}
    add_pages(any_store, "c", texts)
    mirror(any_store, folder)
    before = stamps(folder)
    add_pages(any_store, "c", texts)
    assert mirror(any_store, folder).written == 0 and stamps(folder) == before

    add_pages(any_store, "c", {f"{A}1": Document("Page 1.\n\nMore.", fields={"author": "Ann \x85Lee"})})
    api.remove_pages(any_store, "c", [f"{A}2"])
    (folder / "a.test/3.md").unlink()
    assert str(mirror(any_store, folder)) == "3 pages, 2 written, 1 deleted"
    assert stamps(folder)[folder / "a.test/0.md"] == before[folder / "a.test/0.md"]
    assert front_matter(files(folder)["a.test/1.md"])["author"] == "Ann \x85Lee"


def test_it_follows_the_categories(store, folder):
    subjects = ["Bees make honey from nectar.", "Judges hear appeals in court."]
    add_pages(store, "c", {f"{A}{n}": subjects[n % 2] + " More." * n for n in range(12)})
    api.cluster_collection(store, "c", api.Recipe(k=2))
    mirror(store, folder)
    api.move_pages(store, "c", [f"{A}0"], "Honey", new=True)
    assert mirror(store, folder).written >= 1
    assert front_matter(files(folder)["a.test/0.md"])["category"] == "Honey"
    assert "## Honey\n\n- [Bees make honey from nectar.](a.test/0.md)" in files(folder)["llms.txt"]


AWKWARD = [
    *(
        A + path
        for path in ["", "index", "index.html", "a", "a/", "a/b", "A", "A/b", "A/c", "a.md", "a.md/b"]
    ),
    *(
        A + path
        for path in ["../../../x", "%2e%2e/%2E%2E/x", "..%2f..%2fy", "..\\..\\z", ".git/config", "//q"]
    ),
    *(A + path for path in ["a?x=1", "a?x=2", "a?X=1", "a#one", "con", "nul/aux.txt", "a%00b", "a (1)[2]"]),
    *(A + path for path in ["%C3%A9", "e%CC%81", "हिन्दी/पृष्ठ", "語" * 300, "語" * 301, "d/" * 900, "%ff%fe"]),
    *["https://a.test/a", "http://llms.txt/", "http://../x", "http://[::1]:8/", "file:///etc/passwd"],
    *["row:1f", "/etc/passwd", "..", "C:\\a.txt", "two\nlines", "?"],
]


def test_every_address_has_a_file_of_its_own_inside_the_folder(store, tmp_path, folder):
    add_pages(store, "c", dict.fromkeys(AWKWARD, "Text."))
    mirror(store, folder)
    paths = paths_by_url(folder)
    assert set(paths) == set(AWKWARD) and os.listdir(folder.parent) == ["mirror"]
    everything = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.name != MEMO]
    assert len({unicodedata.normalize("NFC", path).casefold() for path in everything}) == len(everything)
    assert not [
        path for path in everything if re.search(r'(^|/)\.|[<>:"\\|?* ]', path) or len(path.encode()) > 290
    ]
    assert paths[A + "हिन्दी/पृष्ठ"] == "a.test/हिन्दी/पृष्ठ.md" and broken_links(folder) == []

    add_pages(store, "c", {A + "INDEX": "A twin that sorts first."})
    (folder / MEMO).unlink()
    assert mirror(store, folder).written == 1 and paths.items() < paths_by_url(folder).items()


def test_what_it_did_not_write_is_left_alone(store, tmp_path, folder):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "target.md").write_text("Outside.")
    (folder / "a.test/folder.md").mkdir(parents=True)
    own = {"llms.txt": "My index.", "a.test/OWN.md": "My notes.", "a.test/file": "No folder."}
    for path, text in own.items():
        (folder / path).write_text(text)
    (folder / "a.test/link.md").symlink_to(outside / "target.md")
    (folder / "a.test/dangling.md").symlink_to(outside / "new.md")
    (folder / "a.test/away").symlink_to(outside)
    urls = [
        A + path for path in ("own", "folder", "file/a", "link", "dangling", "away/a", "edited", "dropped")
    ]
    add_pages(store, "c", dict.fromkeys(urls, "First. [Next](edited)"))
    assert "llms.txt is not the mirror's own" in mirror(store, folder).notes[0]

    own["a.test/copy.md"] = files(folder)["a.test/edited.md"]
    own |= {path: files(folder)[path] + "My remark." for path in ("a.test/edited.md", "a.test/dropped.md")}
    for path, text in own.items():
        (folder / path).write_text(text)
    add_pages(store, "c", {A + "edited": "Second."})
    api.remove_pages(store, "c", [A + "dropped"])
    assert len(mirror(store, folder).notes) == 3
    [moved] = [path for path, text in files(folder).items() if "Second." in text]
    assert any(f"[Next]({Path(moved).name})" in text for text in files(folder).values())

    api.remove_pages(store, "c", site="a.test")
    assert mirror(store, folder).deleted == 7
    assert files(folder) == own | {"a.test/link.md": "Outside."} and os.listdir(outside) == ["target.md"]


@pytest.mark.slow
def test_after_any_changes_and_interruptions_it_equals_a_new_mirror(store, tmp_path, folder, monkeypatch):
    chance, write = random.Random(3), Folder.write
    names = ["a", "b", "d/c", "d/e/f", "g"]
    add_pages(store, "c", {A: "The front page."})

    def interrupted(*arguments):
        written = write(*arguments)
        if chance.random() < 0.5:
            raise KeyboardInterrupt
        return written

    for step in range(40):
        url, links = A + chance.choice(names), (f"[x](/{name}#one)" for name in chance.sample(names, 2))
        add_pages(store, "c", {url: f"# {chance.choice(['One', 'Two'])}\n\n{' '.join(links)}"})
        if chance.random() < 0.3:
            api.remove_pages(store, "c", [url])
        if chance.random() < 0.3:
            with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
                patch.setattr(Folder, "write", interrupted)
                mirror(store, folder)
                raise KeyboardInterrupt
            continue
        for target in (folder, tmp_path / str(step)):
            mirror(store, target)
        assert files(folder) == files(target) and broken_links(folder) == []


def test_the_keys_of_imported_addresses_stay_out(store, folder):
    key = "s3same0pen1234"
    urls = [f"http://me:{key}@a.test/", f"{A}a?api_key={key}", f"{A}a?api_key={key}x"]
    add_pages(
        store, "c", {url: Document(f"[Here]({url}) is {url}. Use ?api_key=YOURS.", url) for url in urls}
    )
    assert mirror(store, folder).written == 3
    assert key not in str(files(folder)) + (folder / MEMO).read_text() and "api_key=YOURS" in str(
        files(folder)
    )


def test_a_folder_that_cannot_be_used_is_refused(store, folder):
    for name in "cd":
        add_pages(store, name, {A + name: "Text."})
    mirror_collection(Collection(store, "d"), folder)
    with pytest.raises(api.InputError, match="is the mirror of 'd'"):
        mirror(store, folder)
    with pytest.raises(api.InputError, match=r"Cannot write the mirror at .*llms\.txt"):
        mirror(store, folder / "llms.txt")


def test_the_last_page_of_a_collection_leaves_the_mirror_too(webmine, store, folder):
    add_pages(store, "c", {A: "Text."})
    mirror(store, folder)
    api.remove_pages(store, "c", [A])
    assert "0 pages, 0 written, 1 deleted" in webmine.run("mirror", folder).stdout


def test_a_kill_changes_neither_whose_the_folder_is_nor_an_edited_file(store, folder, monkeypatch):
    add_pages(store, "c", {A + "a": "First.", A + "edited": "Text."})
    add_pages(store, "d", {A: "Another collection."})
    mirror(store, folder)
    (folder / "a.test/edited.md").write_text("My own words.")
    add_pages(store, "c", {A + "a": "Second."})
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Folder, "write", lambda *_: 1 / 0)
        mirror(store, folder)

    with pytest.raises(api.InputError, match="is the mirror of 'c'"):
        mirror_collection(Collection(store, "d"), folder)
    assert mirror(store, folder).written == 1
    assert set(files(folder)) == {"a.test/a.md", "a.test/edited.md", "llms.txt"}
