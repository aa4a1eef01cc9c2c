"""webmine collection ..., remove, allow and profile ..."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from webmine.errors import InputError
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import CollectionOption, console, open_store, plain

if TYPE_CHECKING:
    from webmine.store.database import Collection, Store

collections = typer.Typer(help="List, rename and delete collections.", no_args_is_help=True)
profiles = typer.Typer(help="Filter profiles that are kept in the store, by name.", no_args_is_help=True)
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]

commands = typer.Typer()
commands.add_typer(collections, name="collection")
commands.add_typer(profiles, name="profile")


@collections.command("list")
def list_collections() -> None:
    """Show every collection, with its size."""
    from webmine.features.housekeeping.collections import list_collections

    with open_store() as store:
        found = list_collections(store)
    table = Table("Collection", "Pages", "Words", "Updated", box=None)
    table.columns[0].overflow = "fold"
    table.columns[1].justify = table.columns[2].justify = "right"
    for one in found:
        updated = f"{one.updated_at.astimezone():%Y-%m-%d %H:%M}" if one.updated_at else ""
        table.add_row(
            plain(one.name), f"{one.pages:,}", f"{one.words:,}", "crawling" if one.is_crawling else updated
        )
    console.print(table if found else "The store is empty. Run a crawl or `webmine import` first.")


@collections.command()
def rename(old: str, new: str) -> None:
    """Rename a collection. Its crawls go on, with their history, under the new name."""
    from webmine.features.housekeeping.reporting import rename_collection

    with open_store() as store:
        tidied = rename_collection(Collection(store, old), new)
    _say(f"Renamed {old!r} to {new.strip()!r}.", *tidied.notes)


@collections.command()
def delete(name: str, yes: YesOption = False) -> None:
    """Delete a collection for good, with its sets, categories, runs and reports."""
    from webmine.features.housekeeping.collections import delete_collection, idle_size

    with open_store() as store:
        if not yes:
            with store.write() as connection:
                size = idle_size(connection, name)
            _confirm(f"Delete {name!r} for good, with its {counted(size, 'page')} and all made of them?")
        tidied = delete_collection(Collection(store, name))
    _say(f"Deleted {name!r} and its {counted(tidied.pages, 'page')}.", *tidied.notes)


@collections.command()
def compact() -> None:
    """Give the store's free space back to the disk, where deleting could not."""
    from webmine.features.housekeeping.queries.space import free_space

    with open_store() as store:
        if cause := free_space(store, always=True):
            raise InputError(cause)
    _say("The store is compacted.")


@commands.command()
def remove(
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL...", help="Stored pages.")] = None,
    site: Annotated[str, typer.Option(help="A whole site with its subdomains, such as example.org.")] = "",
    collection: CollectionOption = None,
    yes: YesOption = False,
) -> None:
    """Remove pages or a site from a collection. Crawls leave them out until `webmine allow`."""
    from webmine.features.housekeeping.removing import count_removable
    from webmine.features.housekeeping.reporting import remove_pages

    with open_store() as store:
        name = _choose(store, collection)
        if not yes and (site or sys.stdin.isatty()):  # a script that names each page has been exact
            size = count_removable(Collection(store, name), urls or [], site=site)
            _confirm(f"Remove {counted(size, 'page')} from {name!r} for good?")
        tidied = remove_pages(Collection(store, name), urls or [], site=site)
    _say(
        f"Removed {counted(tidied.pages, 'page')} from {name!r}. Crawls will not bring "
        f"{'it' if tidied.pages == 1 else 'them'} back unless you ask with `webmine allow`.",
        *tidied.notes,
    )


@commands.command()
def allow(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="URL_OR_SITE...", help="Without any, list what is removed.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Allow all that was removed.")] = False,
    collection: CollectionOption = None,
) -> None:
    """Let the next crawl store removed pages or sites again."""
    from webmine.features.housekeeping.removing import allow_again, list_removed

    with open_store() as store:
        name = _choose(store, collection)
        removed = list_removed(Collection(store, name))
        if not removed and not names:
            _say(f"Nothing is removed from {name!r}.")
        elif names or everything:
            count = allow_again(Collection(store, name), names or [one.name for one in removed])
            _say(f"Allowed {counted(count, 'page or site', 'pages or sites')} again, from the next crawl on.")
        else:
            _say(*(f"{one.name} (the whole site)" if one.is_site else one.name for one in removed))


@profiles.command("list")
def list_profiles() -> None:
    """Show the names of the saved profiles."""
    from webmine.features.filtering import list_profiles

    with open_store() as store:
        _say(*list_profiles(store) or ["No profile is saved. `webmine profile save NAME FILE` saves one."])


@profiles.command()
def show(name: str) -> None:
    """Print a saved profile as TOML."""
    from webmine.features.filtering import load_profile
    from webmine.pages.filter.profile_file import format_profile

    with open_store() as store:
        _say(*format_profile(load_profile(store, name)).splitlines())


@profiles.command()
def save(name: str, file: Path) -> None:
    """Save a profile's file under a name, for every node."""
    from webmine.features.filtering import list_profiles, save_profile
    from webmine.pages.filter.profile_file import read_profile

    with open_store() as store:
        verb = "Replaced" if name in list_profiles(store) else "Saved"
        save_profile(store, name, read_profile(file))
    _say(f"{verb} the profile {name!r}.")


@profiles.command("delete")
def delete_profile(name: str) -> None:
    """Delete a saved profile, for every node."""
    from webmine.features.filtering import delete_profile

    with open_store() as store:
        delete_profile(store, name)
    _say(f"Deleted the profile {name!r}.")


def _choose(store: "Store", name: str | None) -> str:
    """As choose_collection, but a collection whose pages were all removed counts too."""
    from webmine.features.housekeeping.queries.collections import collection_names
    from webmine.store.pages import choose_collection

    with store.read() as connection:
        known = collection_names(connection)
        if name is None and len(known) == 1:
            return known[0]
        return name if name and name in known else choose_collection(connection, name)


def _confirm(question: str) -> None:
    with suppress(typer.Abort):
        if typer.confirm(printable(question), err=True):
            return
    raise InputError("Nothing was deleted. Answer y, or add --yes.")


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line))
