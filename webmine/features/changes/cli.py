"""webmine changes"""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import typer

from webmine.errors import InputError
from webmine.text.messages.wording import counted, day
from webmine.toolkit.commands import CollectionOption, console, open_collection

_DIGESTS_SHOWN, _ENTRIES_SHOWN = 10, 50

commands = typer.Typer()


@commands.command()
def changes(
    collection: CollectionOption = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="All from then on: 2024-01-31, 2024-01-31T18:00 or 30d."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write an .html file or an .atom feed instead.")
    ] = None,
) -> None:
    """Show what the latest runs found new, changed and gone, with the changed lines."""
    from webmine.features.changes.history import last_checked, list_digests, load_digests
    from webmine.features.changes.recording import count_uncompared
    from webmine.features.changes.terminal import digest_lines

    start = None if since is None else _read_since(since)
    with open_collection(collection, may_be_empty=True) as opened:
        name = opened.name
        if output:
            from webmine.features.changes.digest_files import write_digest_to

            print(write_digest_to(opened, output, start))
            return
        with opened.read() as connection:
            ids = list_digests(connection, name, start)
            console.print(_headline(name, last_checked(connection, name), start, bool(ids)), soft_wrap=True)
            for digest_id in ids if start else ids[:_DIGESTS_SHOWN]:
                [digest] = load_digests(connection, [digest_id], None if start else _ENTRIES_SHOWN)
                console.print()
                # After later news, the first visit's list would only repeat the whole collection.
                for line in digest_lines(digest, with_entries=not digest.is_first or digest_id == ids[0]):
                    console.print(line, soft_wrap=True)
            if not start and len(ids) > _DIGESTS_SHOWN:
                console.print(
                    f"\n--since DATE lists {counted(len(ids) - _DIGESTS_SHOWN, 'earlier run')} too."
                )
            if waiting := count_uncompared(connection, name):
                console.print(f"\nPages that are compared when their crawl ends: {waiting:,}")


def _headline(name: str, checked: datetime | None, since: datetime | None, has_news: bool) -> str:
    if checked is None:
        return f"No changes are on record for {name!r} yet. Each crawl adds what it finds."
    local = checked.astimezone()
    nothing = "" if has_news else f" Nothing has happened{f' since {day(since)}' if since else ''}."
    return f"{name!r} was last crawled on {day(local)}, {local:%H:%M}.{nothing}"


def _read_since(typed: str) -> datetime:
    """In this machine's time zone, unless it names another."""
    from webmine.files.dates import read_date

    typed = typed.strip()
    if days := re.fullmatch(r"(\d{1,4}) ?d(?:ays?)?", typed, re.I):
        return datetime.now().astimezone() - timedelta(int(days[1]))
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(typed).astimezone()
    readings = read_date(typed)
    if readings.is_ambiguous:
        raise InputError(f"--since {typed} may be {readings.day_first} or {readings.month_first}. Write one.")
    with suppress(ValueError, OverflowError):
        if found := readings.in_order(None):
            return datetime.combine(found, time()).astimezone()
    raise InputError(f"--since {typed!r} is not a date. Write it as 2024-01-31, or as 30d for 30 days ago.")
