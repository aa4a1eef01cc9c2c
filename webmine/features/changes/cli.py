"""webmine changes"""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import typer

from webmine.errors import InputError
from webmine.toolkit.commands import CollectionOption, console, open_collection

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
    start = None if since is None else _read_since(since)
    with open_collection(collection, may_be_empty=True) as opened:
        if output:
            from webmine.features.changes.digest_files import write_digest_to

            print(write_digest_to(opened, output, start))
        else:
            from webmine.features.changes.terminal import history_lines

            for line in history_lines(opened, start):
                console.print(line, soft_wrap=True)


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
