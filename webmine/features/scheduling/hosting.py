"""Become a Scrapyd node that has this webmine deployed."""

import os
import secrets
import socket
import sys
import time
import zipfile
from contextlib import suppress
from importlib import import_module
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from typing import NoReturn

import webmine
from webmine.errors import WebmineError
from webmine.features.scheduling.nodes import PASSWORD_FILE, PROJECT, Credentials, find_credentials
from webmine.files.atomic import atomic_write
from webmine.store.database import Store

_CONFIGURATION = """\
# Written by `webmine node` at every start. ~/.scrapyd.conf overrides it.
[scrapyd]
max_proc = {jobs}
poll_interval = 0.5
jobs_to_keep = 100
finished_to_keep = 1000
jobstorage = scrapyd.jobstorage.SqliteJobStorage
"""
_EGGS = Path("eggs", PROJECT)
_EGG_INFO = {
    "EGG-INFO/PKG-INFO": f"Metadata-Version: 2.1\nName: {PROJECT}\nVersion: {webmine.__version__}\n",
    "EGG-INFO/entry_points.txt": "[scrapy]\nsettings = webmine.settings\n",
}
# In a clone, these two lie beside the package.
_PACKAGES = ("webmine", "webmine.spiders", "webmine.pipelines")


def ensure_credentials(directory: Path) -> Credentials:
    if not find_credentials(directory):  # of nodes that start together, the first wins
        with suppress(FileExistsError), atomic_write(directory / PASSWORD_FILE, secret=True) as draft:
            draft.write_text(secrets.token_urlsafe(24) + "\n")
    if found := find_credentials(directory):
        return found
    raise WebmineError(f"{directory / PASSWORD_FILE} is empty. Delete it, and a new password is made.")


def prepare_node(store: Store, host: str, port: int, jobs: int) -> Path:
    """The node's folder, with its configuration and a new egg."""
    if find_spec("scrapyd") is None:
        raise WebmineError("A node needs Scrapyd: pip install scrapyd.")
    folder = store.directory / f"node-{port}"
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise WebmineError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from None
    try:
        # Numbered as by scrapyd-deploy; the highest runs.
        write_egg(folder / _EGGS / f"{int(time.time())}.egg")
        (folder / "scrapyd.conf").write_text(_CONFIGURATION.format(jobs=jobs))
    except OSError as error:
        raise WebmineError(f"Cannot write to {folder}: {error.strerror}.") from None
    return folder


def become_node(store: Store, folder: Path, host: str, port: int, credentials: Credentials) -> NoReturn:
    """Scrapyd takes this process's place, so signals and the exit status are its own."""
    environment = os.environ | {
        **store.as_environment(),
        "SCRAPYD_BIND_ADDRESS": host,
        "SCRAPYD_HTTP_PORT": str(port),
        "SCRAPYD_USERNAME": credentials.user,
        "SCRAPYD_PASSWORD": credentials.password,
        # An egg goes just before its folder on the path, and so before any webmine that is installed.
        "PYTHONPATH": os.pathsep.join(filter(None, [str(folder / _EGGS), os.environ.get("PYTHONPATH")])),
    }
    store.close()
    os.chdir(folder)
    os.execve(sys.executable, [sys.executable, "-m", "scrapyd", "--pidfile="], environment)


def write_egg(target: Path) -> None:
    by_name = {
        Path(*package.split("."), path.relative_to(root)): path
        for package in _PACKAGES
        for root in import_module(package).__path__
        for path in sorted(Path(root).rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    with (
        atomic_write(target) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as egg,
    ):
        for name, text in _EGG_INFO.items():
            egg.writestr(name, text)
        for member, path in by_name.items():
            egg.write(path, member)
            # An egg has no cache of its own, so every job and reader would compile all that it imports.
            if path.suffix == ".py" and os.path.isfile(compiled := cache_from_source(str(path))):
                egg.write(compiled, member.with_suffix(".pyc"))
