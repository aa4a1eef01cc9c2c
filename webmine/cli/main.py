"""The webmine command: one table of subcommands, and errors as one line."""

import sys

import typer

from webmine.cli import find, sets
from webmine.errors import WebmineError

app = typer.Typer(
    help="Turn a keyword, an archive, a site or a few examples into a collection worth reading.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(find.find)
app.add_typer(sets.app, name="set")


def main() -> None:
    try:
        app()
    except WebmineError as error:
        sys.exit(f"webmine: {error}")
