"""Named filter profiles, which all collections and nodes share.

A profile is kept in the database, for every node, and as `profiles/NAME.toml` on the node that saved it.
A file that is newer than the database's copy, from release 1.0 or an editor, replaces that copy.
"""

import re
import time
from contextlib import nullcontext, suppress
from pathlib import Path

from sqlalchemy import select

from webmine.errors import InputError, StoreError
from webmine.files.atomic import atomic_write
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.profile_file import format_profile, parse_profile, read_profile
from webmine.store.database import Store, replace_into
from webmine.store.prepared import storable
from webmine.store.schema import profiles
from webmine.text.names import shape_of

_NAME = re.compile(r"\w(?:[\w -]{0,58}\w)?")


def list_profiles(store: Store) -> list[str]:
    return sorted(saved_profiles(store), key=str.casefold)


def load_profile(store: Store, name: str) -> Profile:
    toml = _require(store, name)
    return read_profile(_path(store, name)) if toml is None else parse_profile(toml)


def find_profile(given: Path, store: Store | None = None) -> Profile:
    """The profile in this file or, where there is no such file, the one saved under this name."""
    if not is_profile_name(given):
        return read_profile(given)
    with nullcontext(store) if store else Store() as opened:
        return load_profile(opened, given.name)


def is_profile_name(given: Path) -> bool:
    return bool(_NAME.fullmatch(shape_of(str(given)))) and not given.is_file()


def save_profile(store: Store, name: str, profile: Profile) -> None:
    path, toml = _path(store, name), storable(format_profile(profile))
    try:
        with atomic_write(path) as draft:
            draft.write_text(toml, encoding="utf-8")
        _publish(store, name, toml, path.stat().st_mtime)
    except OSError as error:
        raise StoreError(f"The profile cannot be saved as {path}: {error.strerror}.") from None


def delete_profile(store: Store, name: str) -> None:
    _require(store, name)
    try:
        _path(store, name).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"{_path(store, name)} cannot be deleted: {error.strerror}.") from None
    _publish(store, name, None, time.time())


def saved_profiles(store: Store) -> dict[str, str | None]:
    """Each profile's TOML. None for a newer file with a mistake in it, which its reader should hear of."""
    with store.read() as connection:
        rows = {row.name: row for row in connection.execute(select(profiles))}
    saved = {name: row.toml for name, row in rows.items() if row.toml is not None}
    for path in (store.directory / "profiles").glob("*.toml"):
        name = path.stem
        with suppress(OSError):
            edited_at = path.stat().st_mtime
            if _NAME.fullmatch(shape_of(name)) and (name not in rows or edited_at > rows[name].saved_at):
                saved[name] = None
                with suppress(InputError):
                    saved[name] = storable(format_profile(read_profile(path)))
                    _publish(store, name, saved[name], edited_at)
    return saved


def _require(store: Store, name: str) -> str | None:
    if name not in (saved := saved_profiles(store)):
        known = f" The saved ones are: {', '.join(sorted(saved, key=str.casefold))}." if saved else ""
        raise InputError(f"There is no profile {name!r}.{known}")
    return saved[name]


def _publish(store: Store, name: str, toml: str | None, saved_at: float) -> None:
    """The time never goes back, or a node with a slow clock would lose its change to an older file."""
    with store.write() as connection:
        before = connection.scalar(select(profiles.c.saved_at).filter_by(name=name)) or 0
        row = {"name": name, "toml": toml, "saved_at": max(saved_at, before)}
        connection.execute(replace_into(connection, profiles), row)


def _path(store: Store, name: str) -> Path:
    if not _NAME.fullmatch(shape_of(name)):
        raise InputError("A profile's name is 1 to 60 letters, digits, spaces and hyphens.")
    return store.directory / "profiles" / f"{name}.toml"
