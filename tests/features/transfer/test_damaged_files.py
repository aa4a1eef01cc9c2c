"""What is left of a damaged binary file is never stored as a text."""

from tests.servers import Reply
from webmine import api

DAMAGED = {
    "header.pdf": b"%PDF-1.4 and then nothing of use",
    "headless.pdf": b"1 0 obj\n<< /Type /Catalog /Pages 2 0 R >>\nendobj\n",
    "unnamed": b"%PDF-1.\n1 0 obj\n<< /Type /Catalog >>\nendobj\n",
    "tail.txt": b"It starts like a text. " * 60 + bytes(range(256)) * 20,
}


def test_imported(store, tmp_path):
    files = DAMAGED | {"picture.png": b"the rest of a picture", "letter.docx": b"the rest of a letter"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    imported = api.import_paths(store, "notes", [tmp_path / name for name in files])
    assert imported.pages == 0 and len(imported.errors) == len(files)
    assert all("unreadable: the file is damaged" in error for error in imported.errors[: len(DAMAGED)])


def test_crawled(webmine, serve):
    types = {"pdf": "application/pdf", "txt": "text/plain", "med": "application/octet-stream"}
    routes = {f"/{name}": Reply(body, content_type=types[name[-3:]]) for name, body in DAMAGED.items()}
    site = serve(routes | {"/none.pdf": Reply(b"File not found", content_type="application/pdf")})
    urls = " ".join(site.url + path for path in [*routes, "/none.pdf"])
    webmine.crawl("site", url=urls, collection="notes", check=False)
    outcomes = {
        row["url"].removeprefix(site.url): row["outcome"] for row in webmine.export("fetches", "notes")
    }
    assert outcomes == dict.fromkeys(routes, "unreadable") | {"/none.pdf": "soft 404"}
