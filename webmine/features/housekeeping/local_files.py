"""The files that a collection has in the store's folder. Only uploads are not in the database too."""

import hashlib
import os
import re
import shutil
from pathlib import Path
from urllib.parse import quote

from webmine.files.atomic import remove_abandoned_drafts
from webmine.store.database import Collection

_LONGEST_STEM = 60


def file_stem(name: str) -> str:
    """Safe on every file system, also those blind to case, and different for different names."""
    if re.fullmatch(rf"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{{0,{_LONGEST_STEM}}}", name):
        return name
    readable = re.sub(r"\W+", "-", name.lower())[:_LONGEST_STEM].strip("-") or "collection"
    return f"{readable}~{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def report_path(collection: Collection) -> Path:
    return collection.store.directory / "reports" / f"{file_stem(collection.name)}.html"


def digest_paths(collection: Collection) -> tuple[Path, Path]:
    """The digest's page and its feed."""
    folder, stem = collection.store.directory / "digests", file_stem(collection.name)
    return folder / f"{stem}.html", folder / f"{stem}.atom"


def reports_of(collection: Collection) -> list[Path]:
    """The report, the files beside it that share its stem, and the digest."""
    reports = (collection.store.directory / "reports").glob(f"{file_stem(collection.name)}.*")
    return [*reports, *digest_paths(collection)]


def scans_folder(collection: Collection) -> Path:
    return (
        collection.store.directory
        / "scans"
        / quote(collection.name, safe="", errors="replace").replace(".", "%2E")
    )


def derived_files(collection: Collection) -> list[Path]:
    """The files that may quote the collection's pages. Drafts that killed writers left are deleted at once.

    All caches are among them, since one that was made before the folder was copied tells of no collection.
    """
    for folder in ("reports", "digests", "cache"):
        remove_abandoned_drafts(collection.store.directory / folder)
    return [*reports_of(collection), *(collection.store.directory / "cache").glob("terms-*.npz")]


def delete_files(paths: list[Path]) -> list[str]:
    """Delete files and folders. Returns a note on each that could not be deleted."""
    notes = []
    for path in paths:
        try:
            if os.path.isdir(path) and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            if os.path.lexists(path):  # a name may be too long to have had a folder
                notes.append(f"{path} could not be deleted: {error.strerror}.")
    return notes
