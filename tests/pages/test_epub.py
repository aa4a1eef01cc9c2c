import io
import zipfile

import pytest

from tests.pages.office.test_slides import lecture
from tests.servers import Reply
from webmine import api
from webmine.outcomes import NotRead
from webmine.pages.reading import read_page

PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:opf="http://www.idpf.org/2007/opf">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Locks</dc:title>
<dc:creator>Ann Lee</dc:creator><dc:creator opf:role="ill">Bo Ek</dc:creator>
<dc:creator>Cy Ng</dc:creator></metadata>
<manifest><item id="a" href="a.html"/><item id="b" href="../text/b%20c.xhtml"/><item id="n" href="notes"/>
<item id="toc" href="toc.xhtml" properties="nav"/></manifest>
<spine><itemref idref="toc"/><itemref idref="n" linear="no"/><itemref idref="b"/><itemref idref="a"/>
<itemref idref="b"/></spine></package>"""


def chapter(body, encoding="utf-8"):
    page = f'<?xml version="1.0" encoding="{encoding}"?><html><head><title/></head><body>{body}</body></html>'
    return page.encode(encoding)


def book(more=()):
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
        "book/all.opf": PACKAGE,
        "book/a.html": chapter("<h1>Down</h1><p>The écluse empties.</p>", "iso-8859-1"),
        "text/b c.xhtml": chapter(
            '<h1>Up</h1><p><a id="p"/>It <span epub:type="pagebreak">7</span><a href="a.html">fills</a>.</p>'
        ),
        "book/notes": chapter("<p>A note.</p>"),
        "book/toc.xhtml": chapter("<p>Contents</p>"),
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (parts | dict(more)).items():
            archive.writestr(name, content)
    return file.getvalue()


def test_chapters_come_in_the_order_of_the_spine():
    document = read_page(book(), markdown=True)
    assert document.text == "Up\nIt fills.\n\nDown\nThe écluse empties.\n\nA note."
    assert (document.title, document.fields) == ("Locks", {"author": "Ann Lee; Cy Ng"})
    assert [block.anchor for block in document.blocks if block.anchor] == [f"chapter={n}" for n in (1, 2, 3)]
    assert document.markdown.startswith("# Up\n\nIt fills.")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("META-INF/encryption.xml", '<e><CipherReference URI="book/a.html"/></e>', "locked by DRM"),
        ("book/all.opf", "<package", "a damaged EPUB book"),
        ("book/all.opf", '<!DOCTYPE p [<!ENTITY a "b">]><p/>', "XML entities"),
        ("book/notes", "<p>" * 2_000_000, "too large"),
    ],
    ids=range(4),
)
def test_a_book_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(NotRead, match=cause):
        read_page(book({name: content}))


def test_books_and_slides_are_imported_and_crawled(webmine, serve, store, tmp_path):
    files = {"a.epub": book(), "b.pptx": lecture()}
    (folder := tmp_path / "course").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    assert api.import_paths(store, "saved", [folder]).pages == 2
    routes = {f"/{name}": Reply(content, content_type="application/zip") for name, content in files.items()}
    site = serve(
        routes | {"/": "<p>The course has <a href=a.epub>a book</a> and <a href=b.pptx>slides</a>.</p>"}
    )
    webmine.crawl("site", url=site.url, cluster="no")
    assert {"Locks", "Flood"} <= set(api.read_table(store, "site", "pages").title)
