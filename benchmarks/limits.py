"""How quickly `webmine import` refuses small files that unpack to far too much, under a 1 GB cap."""

import io
import os
import random
import resource
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

from tests.archives import record
from tests.features.transfer.test_limits import MIB, workbook
from tests.word_files import make_docx


def large_workbook(pieces):
    source, file = zipfile.ZipFile(io.BytesIO(workbook(""))), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            start, mark, end = source.read(name).partition(b"</sheetData>")
            with archive.open(name, "w") as part:
                part.writelines([start, *(pieces if mark else ()), mark, end])
    return file.getvalue()


def many_paragraphs():
    letters = random.Random(0).choices("abcd", k=300_000)
    return make_docx("".join(f"<w:p><w:r><w:t>{letter}</w:t></w:r></w:p>" for letter in letters))


def chunked_and_gzipped():
    """A record of 2 GiB of spaces."""
    packer = zlib.compressobj(wbits=31)
    first, further = (packer.compress(b" " * 16 * MIB) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    zipped = first + further * 127
    body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(zipped), zipped)
    return record("huge", body, Content_Encoding="gzip", Transfer_Encoding="chunked")


FILES = {
    "one-cell.xlsx": lambda: large_workbook(
        [b'<row><c t="inlineStr"><is><t>', *[b"a" * MIB] * 400, b"</t></is></c></row>"]
    ),
    "empty-rows.xlsx": lambda: large_workbook([b"<row/>" * 100_000] * 600),
    "paragraphs.docx": many_paragraphs,
    "record.warc": chunked_and_gzipped,
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name, make in FILES.items():
            size = Path(folder, name).write_bytes(make())
            before = sum(os.times()[2:4])
            done = subprocess.run(
                [sys.executable, "-m", "webmine", "import", name, "-c", "notes"],
                cwd=folder,
                env=os.environ | {"WEBMINE_DIR": folder, "WEBMINE_DB": ""},
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)),
                capture_output=True,
                text=True,
            )
            seconds = sum(os.times()[2:4]) - before
            print(f"{size // 1000:>6,} KB {seconds:5.1f} CPU s  {done.stderr.splitlines()[0]}")


if __name__ == "__main__":
    main()
