"""webmine filter"""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.table import Column, Table

from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import (
    JsonOption,
    console,
    open_collection,
    open_store,
    picked,
    plain,
    print_json,
)

if TYPE_CHECKING:
    from webmine.pages.filter.profile import Profile
    from webmine.pages.filter.showing import FilteredPage
    from webmine.pages.filter.verdicts import SegmentVerdict

_OPENING_CHARACTERS = 70
_TERMS_HELP = "Repeat it, or put commas between terms."

commands = typer.Typer()


@commands.command("filter")
def filter_(
    page: Annotated[str, typer.Argument(metavar="FILE_OR_URL", help="An HTML, text or PDF page.")],
    like: Annotated[
        list[str] | None, typer.Option(help=f"A word or phrase that counts +1. {_TERMS_HELP}")
    ] = None,
    unlike: Annotated[list[str] | None, typer.Option(help=f"One that counts -1. {_TERMS_HELP}")] = None,
    profile: Annotated[
        Path | None, typer.Option(help="A profile's file or name. The other options add to it.")
    ] = None,
    threshold: Annotated[
        int | None, typer.Option(help="The weight that a segment must reach; 0 by default.")
    ] = None,
    strict: Annotated[bool | None, typer.Option(help="Block on any unliked term, whatever is liked.")] = None,
    hide_links: Annotated[
        bool | None, typer.Option(help="Take away an unliked link instead of its whole segment.")
    ] = None,
    placeholder: Annotated[
        str | None, typer.Option(help='What to show instead of "segment blocked".')
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="List the segments with their weights, instead of the page.")
    ] = False,
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", help="Take the page stored here; fetch nothing.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(help="The address that a saved file came from, for its relative links.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a page to standard output, with the segments that you do not want blocked."""
    options = {"threshold": threshold, "strict": strict, "hide_links": hide_links, "placeholder": placeholder}
    chosen = _profile(profile, like or [], unlike or [], options)
    filtered = _stored(page, collection, chosen) if collection else _given(page, base, chosen)
    if filtered.is_script_shell:
        typer.echo("This page's text is made by scripts, and a filtered page runs none.", err=True)
    if as_json:
        weighed = "total liked unliked text link image"
        segments = [
            picked(one, "text decision") | {"weights": picked(one.weights, weighed)}
            for one in filtered.verdicts
        ]
        print_json(segments=segments, **({} if explain else {"html": filtered.html}))
    elif explain:
        _explain(filtered.verdicts)
    else:
        sys.stdout.buffer.write(filtered.html.encode(errors="replace"))  # it declares UTF-8


def _profile(path: Path | None, like: list[str], unlike: list[str], options: dict[str, Any]) -> "Profile":
    from webmine.pages.filter.profile import Profile, split_terms

    given = {name: value for name, value in options.items() if value is not None}
    if path:
        from webmine.store.profiles import find_profile

        saved = find_profile(path)
        like, unlike = [*saved.like, *like], [*saved.unlike, *unlike]
        return replace(saved, like=split_terms(like), unlike=split_terms(unlike), **given)
    if not like and not unlike:
        raise InputError("Say what to filter by: --unlike WORD, --like WORD or --profile FILE.")
    return Profile(split_terms(like), split_terms(unlike), **given)


def _stored(address: str, name: str, profile: "Profile") -> "FilteredPage":
    from webmine.features.filtering.stored import filter_stored
    from webmine.store.summaries import PageFinder, load_page

    with open_collection(name) as opened:
        with opened.read() as connection:
            page_id = PageFinder(connection, opened.name).find(address)
            row = load_page(connection, opened.name, page_id) if page_id else None
        return filter_stored(opened, row.url if row else address, profile)


def _given(page: str, base: str | None, profile: "Profile") -> "FilteredPage":
    from webmine.files.saved_pages import load_file
    from webmine.pages.filter.showing import filter_page
    from webmine.urls import canonical_url, without_secrets

    if base and not canonical_url(base):
        raise InputError("--base must be an address that starts with http:// or https://.")
    try:
        if re.match(r"\s*[a-z][a-z0-9+.-]+://", page, re.I):
            from webmine.crawling.one_page import fetch_page

            url, body, content_type = fetch_page(page)
        else:
            url, body, content_type = load_file(Path(page))
        return filter_page(body, base or url, content_type, profile)
    except NotRead as error:
        is_absent = isinstance(error.__cause__, FileNotFoundError)
        advice = " A web address needs its https://, and a stored page --collection." if is_absent else ""
        raise InputError(printable(f"{without_secrets(page)}: {error}.{advice}")) from None


def _explain(verdicts: list["SegmentVerdict"]) -> None:
    numbers = (
        Column(name, justify="right", min_width=len(name)) for name in ("Text", "Link", "Image", "Sum")
    )
    table = Table(
        Column("#", justify="right", min_width=len(str(len(verdicts)))),
        Column("Decision", min_width=8),
        *numbers,
        Column("Terms", overflow="fold"),
        Column("Segment", overflow="fold"),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        show_edge=False,
    )
    for number, verdict in enumerate(verdicts, 1):
        weights, text = verdict.weights, " ".join(verdict.text.split()) or "(a picture)"
        values = [*(weight.value for weight in weights), weights.total]
        table.add_row(
            str(number),
            plain(verdict.decision, "" if verdict.decision == "shown" else "bold"),
            *(f"{value:+}" if value else "0" for value in values),
            plain(", ".join([*(f"+{t}" for t in weights.liked), *(f"-{t}" for t in weights.unliked)])),
            plain(text[:_OPENING_CHARACTERS] + "…" * (len(text) > _OPENING_CHARACTERS)),
        )
    console.print(table)
    blocked = sum(not verdict.is_shown for verdict in verdicts)
    console.print(f"\nBlocked {blocked:,} of {counted(len(verdicts), 'segment')}.")


profiles = typer.Typer(help="Filter profiles that are kept in the store, by name.", no_args_is_help=True)
commands.add_typer(profiles, name="profile")


@profiles.command("list")
def list_profiles() -> None:
    """Show the names of the saved profiles."""
    from webmine.store.profiles import list_profiles

    with open_store() as store:
        names = list_profiles(store)
    for name in names or ["No profile is saved. `webmine profile save NAME FILE` saves one."]:
        print(printable(name))


@profiles.command()
def show(name: str) -> None:
    """Print a saved profile as TOML."""
    from webmine.pages.filter.profile_file import format_profile
    from webmine.store.profiles import load_profile

    with open_store() as store:
        for line in format_profile(load_profile(store, name)).splitlines():
            print(printable(line))


@profiles.command()
def save(name: str, file: Path) -> None:
    """Save a profile's file under a name, for every node."""
    from webmine.pages.filter.profile_file import read_profile
    from webmine.store.profiles import list_profiles, save_profile

    with open_store() as store:
        verb = "Replaced" if name in list_profiles(store) else "Saved"
        save_profile(store, name, read_profile(file))
    print(f"{verb} the profile {name!r}.")


@profiles.command("delete")
def delete_profile(name: str) -> None:
    """Delete a saved profile, for every node."""
    from webmine.store.profiles import delete_profile

    with open_store() as store:
        delete_profile(store, name)
    print(f"Deleted the profile {name!r}.")
