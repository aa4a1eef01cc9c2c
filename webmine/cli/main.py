"""The webmine command: one table of subcommands, and errors as one line."""

import sys

import typer

from webmine.cli import changes, crawl, demo, extract, housekeeping, operations, reread, transfer, web
from webmine.cli.analysis import cases, counts, taxonomy, topics
from webmine.cli.filter import filter_
from webmine.cli.search import find, reading, recommend, sets
from webmine.errors import WebmineError

app = typer.Typer(
    help="Turn a keyword, an archive, a site or a few examples into a collection worth reading.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command(context_settings=crawl.PASS_THROUGH)(crawl.crawl)
app.command()(demo.demo)
app.command()(transfer.export)
app.command()(transfer.originals)
app.command("import")(transfer.import_)
app.command()(changes.changes)
app.command()(reread.reread)
app.command()(extract.extract)
app.command("filter")(filter_)
app.command()(reading.tier)
app.command()(reading.handout)
app.add_typer(reading.keywords, name="keyword")
app.command()(recommend.recommend)
app.command()(find.find)
app.add_typer(sets.app, name="set")
app.command()(topics.cluster)
app.command()(topics.evaluate)
app.add_typer(taxonomy.app, name="taxonomy")
app.command()(topics.classify)
app.command()(counts.trends)
app.command()(counts.correlate)
app.command()(cases.cases)
app.add_typer(housekeeping.collections, name="collection")
app.command()(housekeeping.remove)
app.command()(housekeeping.allow)
app.add_typer(housekeeping.profiles, name="profile")
app.command()(web.report)
app.command()(web.serve)
app.command()(operations.node)
app.command()(operations.schedule)
app.command()(operations.copy_store)


def main() -> None:
    try:
        app()
    except WebmineError as error:
        sys.exit(f"webmine: {error}")
