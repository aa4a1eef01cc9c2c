"""Files that travel with a job, for a node that shares no disk with the sender.

Scrapyd takes only text arguments, and hands them on through a command line. So the files are zipped,
and the zip is cut into arguments that the operating system accepts.
"""

import base64
import binascii
import io
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from more_itertools import sliced

from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.pages.unpacking import Allowance, checked_zip

MAX_PACKED_BYTES = 600_000
MAX_UNPACKED_BYTES = 64 * 2**20
_ALLOWANCE = Allowance(MAX_UNPACKED_BYTES, MAX_UNPACKED_BYTES, most_bytes=MAX_UNPACKED_BYTES)
_PIECE = "_files_{}"
_PIECE_LENGTH = 100_000  # Linux allows one argument 128 KiB


def pack(files: Mapping[str, bytes]) -> dict[str, str]:
    """Job arguments for files named `ARGUMENT/NAME`, where NAME may have folders of its own."""
    if not files:
        return {}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    if packed.tell() > MAX_PACKED_BYTES or sum(map(len, files.values())) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"Its files are too large to send: {packed.tell() // 1000:,} kB zipped, and at most "
            f"{MAX_PACKED_BYTES // 1000} kB fit. Split the job, or give fewer examples."
        )
    text = base64.urlsafe_b64encode(packed.getvalue()).decode()
    return {_PIECE.format(number): piece for number, piece in enumerate(sliced(text, _PIECE_LENGTH))}


@contextmanager
def unpacked(given: Mapping[str, Any]) -> Iterator[dict[str, Path]]:
    """The file or folder that came for each argument. They last as long as the block."""
    pieces = [given[name] for name in takewhile(given.__contains__, map(_PIECE.format, count()))]
    if not pieces:
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix="webmine-job-") as folder:
        try:
            packed = io.BytesIO(base64.urlsafe_b64decode("".join(pieces)))
            with checked_zip(packed, _ALLOWANCE) as archive:
                archive.extractall(folder)
        except NotRead as reason:
            raise InputError(f"The zip of the job's files is {reason}.") from None
        except (binascii.Error, zipfile.BadZipFile) as error:
            raise InputError(f"The job's files arrived damaged ({error}). Submit it again.") from None
        yield {argument.name: next(argument.iterdir()) for argument in Path(folder).iterdir()}
