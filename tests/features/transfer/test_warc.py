import gzip
from collections import Counter
from itertools import accumulate

import pytest

from tests.archives import record
from tests.features.transfer.test_importing import stored
from tests.servers import page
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
