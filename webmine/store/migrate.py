"""Bring a database to the current format with Alembic."""

import tempfile
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from webmine.errors import StoreError
from webmine.store.schema import all_tables, metadata

# The newest revision. Known here so that opening a current store need not import Alembic.
FORMAT = "0003"
_MIGRATION_LOCK = 0x7765626D


def is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    found = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found is not None and found > FORMAT:
        raise StoreError(f"This store has format {found}, from a newer webmine. Upgrade webmine to open it.")
    return found == FORMAT


def make_current(connection: Connection) -> None:
    """A new SQLite store is made straight from the schema, in a tenth of the time that Alembic takes."""
    if connection.dialect.name != "sqlite" or inspect(connection).get_table_names():
        upgrade(connection)
        return
    metadata.create_all(connection, all_tables(), checkfirst=False)
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
    connection.execute(text("INSERT INTO alembic_version VALUES (:format)"), {"format": FORMAT})


def upgrade(connection: Connection, to: str = FORMAT) -> None:
    """Run the missing migrations in the caller's transaction, so that a failure changes nothing."""
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _MIGRATION_LOCK})
    with tempfile.TemporaryDirectory() as folder:
        # Alembic wants real files, and under Scrapyd ours are in a zip.
        _copy_scripts(files("webmine.store") / "migrations", Path(folder))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", folder.replace("%", "%%"))
        command.upgrade(config, to)


def _copy_scripts(source: Traversable, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for entry in source.iterdir():
        if entry.name == "versions":
            _copy_scripts(entry, target / entry.name)
        elif entry.name.endswith(".py"):
            (target / entry.name).write_bytes(entry.read_bytes())
