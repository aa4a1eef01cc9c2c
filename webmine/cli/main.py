"""The webmine command: the subcommands of every feature, and errors as one line."""

import os
import sys
from typing import Annotated

import typer

from webmine.errors import WebmineError
from webmine.registry import parts

app = typer.Typer(
    help="Turn a keyword, an archive, a site or a few examples into a collection worth reading.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # the boxed help is slow to load, and shows every flag as taking a <bool>
    context_settings={"max_content_width": 120},
)


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}
)
def crawl(context: typer.Context) -> None:
    """Run a spider: search, judis, iterate, site or focused. Takes the options of `scrapy crawl`."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "webmine.settings"
    execute(["webmine", "crawl", *context.args])


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs WEBMINE_PASSWORD.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8400,
) -> None:
    """Open the workbench: search, read, sort and analyse collections in a browser."""
    from webmine.web.app import serve

    serve(host.strip("[]"), port)


def _describe_in_full(group: typer.Typer) -> None:
    """A list of commands would cut each description off at the end of its line."""
    for command in group.registered_commands:
        command.short_help = (
            command.short_help or (command.help or command.callback.__doc__ or "").partition("\n")[0]
        )
    for inner in filter(None, (added.typer_instance for added in group.registered_groups)):
        inner.info.short_help = inner.info.help
        _describe_in_full(inner)


for part in parts("cli"):
    app.add_typer(part.commands)
_describe_in_full(app)


def main() -> None:
    try:
        app()
    except WebmineError as error:
        sys.exit(f"webmine: {error}")
