"""Work that a program does once, and that each of a test run's stores, apps and crawls would do again."""

import importlib.metadata
import os
import shutil
from contextlib import contextmanager, suppress
from functools import cache, partial, wraps
from unittest.mock import patch

from sqlalchemy import create_engine
from sqlalchemy.util import LRUCache
from werkzeug.routing import Rule

from webmine.store.database import SQLITE_FILE, Store, choose_directory


@contextmanager
def shared_migration(folder):
    """The migrations run once, and each new SQLite store is a copy of the result."""
    migrated = folder / SQLITE_FILE
    Store(folder, f"sqlite:///{migrated}").close()
    open_store = Store.__init__

    @wraps(open_store)
    def open_copy(store, directory=None, url=None):
        file = choose_directory(directory) / SQLITE_FILE
        with suppress(OSError):  # which is for the store to report
            if not (url or os.environ.get("WEBMINE_DB") or file.exists()):
                file.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(migrated, file)
        open_store(store, directory, url)

    with patch.object(Store, "__init__", open_copy):
        yield


class _Statements(LRUCache):
    """SQLAlchemy's key starts with the engine's own dialect object, for which its name stands in."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


def shared_statements():
    """A statement is compiled once for all stores."""
    with_cache = partial(create_engine, execution_options={"compiled_cache": _Statements(3000)})
    return patch("webmine.store.database.create_engine", with_cache)


def shared_routes():
    """Werkzeug compiles the function that builds a route's addresses, which here serves all apps."""
    compile_builder, builders = Rule._compile_builder, {}

    def find_builder(rule, append_unknown):
        key = rule.rule, repr(rule.defaults), append_unknown
        if key not in builders:
            builders[key] = compile_builder(rule, append_unknown)
        return builders[key]

    return patch.object(Rule, "_compile_builder", find_builder)


@contextmanager
def shared_entry_points():
    """Each search reads the metadata of every installed package. A test that adds one starts a process."""
    found = cache(importlib.metadata.entry_points)
    with (
        patch("importlib.metadata.entry_points", found),  # for the settings, which each crawl imports anew
        patch("scrapy.cmdline.entry_points", found),
        patch("webmine.crawling.addon.entry_points", found),
    ):
        yield
