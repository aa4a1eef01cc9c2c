import gzip
import re
import zipfile
from collections import Counter
from itertools import accumulate

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.archives import record
from tests.features.transfer.test_importing import stored
from tests.servers import page
from tests.spiders.helpers import article, prose
from tests.web.visiting import client_for
from webmine import api
from webmine.errors import InputError
from webmine.features.transfer.importing import import_paths
from webmine.files.warc import captures
from webmine.store.database import Collection

PACKINGS = {
    "plain": b"".join,
    "zipped by record": lambda records: b"".join(map(gzip.compress, records)),
    "zipped whole": lambda records: gzip.compress(b"".join(records)),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_pages_are_imported_and_the_rest_is_counted(store, tmp_path, packing):
    zipped = gzip.compress(page("Wasps", "Wasps make paper.").encode())
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(zipped), zipped)
    records = [
        record("bees", "<title>Bées</title><p>Bees make honey.</p>".encode("latin-1")),
        record("wasps", chunked, Content_Encoding="gzip", Transfer_Encoding="chunked"),
        record("gone", b"<p>Gone</p>", "404 Not Found"),
        record("a.png", b"\x89PNG\0\0\0", Content_Type="image/png"),
    ]
    path = tmp_path / ("a.warc" if packing == "plain" else "a.WARC.gz")
    path.write_bytes(PACKINGS[packing](records))
    imported = import_paths(Collection(store, "notes"), [path])
    assert stored(store, "url", "title") == [("http://a.test/bees", "Bées"), ("http://a.test/wasps", "Wasps")]
    assert imported.notes == [f"{path}: records passed over: 1 HTTP 404, 1 unsupported type."]
    assert imported.errors == []


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_wherever_it_is_cut_it_says_so_and_gives_only_whole_pages(tmp_path, pack):
    bodies = [b"<p>one</p>", b"<p>two</p>"]
    records = [pack(record(number, body)) for number, body in enumerate(bodies)]
    ends = list(accumulate(map(len, records)))
    for cut in {*range(1, ends[-1], 5), *(end - back for end in ends for back in range(1, 30))}:
        if (pack is bytes and any(0 <= end - cut <= 4 for end in ends)) or cut in ends:
            continue  # only the line ends between two records are missing
        (tmp_path / "a.warc").write_bytes(b"".join(records)[:cut])
        found = []
        with pytest.raises(InputError, match="cut off"):
            found.extend(capture.body for capture in captures(tmp_path / "a.warc", Counter()))
        assert found == bodies[: len(found)] and len(found) >= (cut > ends[0]), cut


def records_of(path):
    with path.open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        return [
            (one.rec_type, one.rec_headers, one.http_headers, one.content_stream().read()) for one in records
        ]


@pytest.mark.parametrize("name", ["out.warc.gz", "out.warc"])
def test_an_export_imports_to_the_same_pages(webmine, store, answer, tmp_path, name):
    key = "s3same0pen1234"
    front = f'<title>Front</title><p>{prose("front")}</p><nav><a href="/a">a</a> <a href="/gone">b</a></nav>'
    site = answer({"/": front, "/a": article("bees"), "/gone": article("gone")})
    for _ in range(2):
        webmine.crawl("site", url=f"{site.url}/?api_key={key}", collection="c", cluster="no", keep="all")
        site.routes.pop("/gone", None)
    (tmp_path / "2020-02-02").mkdir()
    (tmp_path / "2020-02-02/é b.txt").write_bytes("Café wasps".encode("cp1252"))
    keyed = [
        record(f"k?token={key}{n}", f'<p>Page {n} <a href="?token={key}{n}">on</a></p>'.encode())
        for n in (1, 2)
    ]
    (tmp_path / "in.warc").write_bytes(b"".join([*keyed, record("edited", b"<p>A secret.</p>")]))
    (tmp_path / "rows.csv").write_text("url,text\nhttp://a.test/edited,Redacted.\nhttp://a.test/row,A row.")
    api.import_paths(store, "c", [tmp_path / one for one in ("2020-02-02", "in.warc", "rows.csv")])

    said = webmine.run("export", "pages", "-o", tmp_path / name).stdout

    assert "Wrote 5 sources" in said and "no capture of the original" in said and "http://a.test/row" in said
    info, *records = records_of(tmp_path / name)
    assert b"no capture of the original" in info[3]
    assert [kind for kind, *_ in records] == [
        *["response"] * 2,
        "resource",
        *["response"] * 2,
        *["metadata"] * 2,
    ]
    assert records[3][1]["WARC-Date"] == "2020-01-01T00:00:00Z"
    assert records[3][2]["Content-Type"] == "text/html; charset=latin-1"
    assert not re.search(f"{key}|secret", str([(str(headers), body) for _, headers, _, body in records]))
    assert api.import_paths(store, "again", [tmp_path / name]).errors == []
    old, new = (api.read_table(store, one, "pages")[:5] for one in ("c", "again"))
    columns = ["title", "text", "published", "fields"]
    assert old[columns].equals(new[columns]) and old["url"][:3].equals(new["url"][:3])


def wacz(path, parts, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in {"datapackage.json": b"{}", **parts}.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_gives_the_newest_captures_of_all_its_files(store, tmp_path, compression):
    parts = {
        "archive/1.warc.gz": gzip.compress(record("a", b"<p>New bees</p>", date="2021-01-01T00:00:00Z")),
        "archive/2.warc": record("a", b"<p>Old bees</p>") + record("b", b"<p>Wasps</p>"),
        "__MACOSX/archive/._2.warc": b"\0",
    }
    wacz(tmp_path / "a.WACZ", parts, compression)
    assert import_paths(Collection(store, "notes"), [tmp_path / "a.WACZ"]).errors == []
    assert stored(store, "text") == ["New bees", "Wasps"]


def test_a_wacz_that_is_of_no_use_is_refused_with_the_cause(tmp_path):
    huge = gzip.compress(record("a", b" " * 19 * 2**20))
    whole = wacz(tmp_path / "whole.wacz", {"archive/a.warc": record("a", b"<p>Bees</p>")})
    (tmp_path / "cut.wacz").write_bytes(whole.read_bytes()[:-30])
    for path, cause in {
        tmp_path / "cut.wacz": "cut off or damaged",
        wacz(tmp_path / "empty.wacz", {}): "holds no WARC",
        wacz(tmp_path / "bomb.wacz", {f"archive/{n}.warc.gz": huge for n in range(5)}): "unpacks to over",
    }.items():
        with pytest.raises(InputError, match=cause):
            Counter(capture.url for capture in captures(path, Counter()))


def test_the_workbench_offers_it(store, tmp_path):
    (path := tmp_path / "a.warc").write_bytes(record("bees", b"<p>Bees make honey.</p>"))
    import_paths(Collection(store, "notes"), [path])
    client = client_for(store)
    link = re.search(r'href="([^"]+)">WARC<', client.get("/downloads").text)[1]
    with client.get(link) as sent:
        assert "notes-pages.warc.gz" in sent.headers["Content-Disposition"] and not sent.content_encoding
        (path := tmp_path / "b.warc.gz").write_bytes(sent.data)
    assert [one.body for one in captures(path, Counter())] == [b"<p>Bees make honey.</p>"]
