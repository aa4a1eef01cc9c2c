"""The webmine command: the subcommands of every feature, and errors as one line."""

import sys

import typer

from webmine.cli import crawl, demo, serve
from webmine.errors import WebmineError
from webmine.registry import parts

app = typer.Typer(
    help="Turn a keyword, an archive, a site or a few examples into a collection worth reading.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command(context_settings=crawl.PASS_THROUGH)(crawl.crawl)
app.command()(demo.demo)
app.command()(serve.serve)
for part in parts("cli"):
    app.add_typer(part.commands)


def main() -> None:
    try:
        app()
    except WebmineError as error:
        sys.exit(f"webmine: {error}")
