"""webmine set ..."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from webmine.toolkit.commands import CollectionOption, console, open_collection, plain

if TYPE_CHECKING:
    from webmine.store.sets import PageSet

app = typer.Typer(
    help="Work with named sets of pages. `webmine find --save` makes one.", no_args_is_help=True
)
SaveOption = Annotated[str, typer.Option("--save", metavar="NAME", help="The name of the new set.")]

commands = typer.Typer()
commands.add_typer(app, name="set")


@app.command("list")
def list_sets(collection: CollectionOption = None) -> None:
    """Show the sets and how each was made."""
    from webmine.features.explore import sets

    with open_collection(collection) as opened:
        found = sets.list_sets(opened)
    table = Table("Set", "Pages", "Made from", box=None)
    for page_set in found:
        table.add_row(plain(page_set.name), f"{page_set.size:,}", plain(page_set.origin))
    console.print(table if found else "No sets yet. Save one with `webmine find QUERY --save NAME`.")


def _combining(operation: str) -> Callable[..., None]:
    def command(
        names: Annotated[list[str], typer.Argument(metavar="SET SET...")],
        save: SaveOption,
        collection: CollectionOption = None,
    ) -> None:
        from webmine.features.explore import sets

        with open_collection(collection) as opened:
            _announce(sets.combine_sets(opened, save, operation, names))

    return command


app.command("union", help="The pages that are in any of the sets.")(_combining("union"))
app.command("intersect", help="The pages that are in all of the sets.")(_combining("intersect"))
app.command("subtract", help="The pages of the first set that are in no other.")(_combining("subtract"))


@app.command()
def sample(
    size: Annotated[int, typer.Argument(help="How many pages.")],
    save: SaveOption,
    page_set: Annotated[str | None, typer.Option("--set", help="Draw from this set only.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed draws the same pages.")] = 0,
    collection: CollectionOption = None,
) -> None:
    """Pages drawn at random."""
    from webmine.features.explore import sets

    with open_collection(collection) as opened:
        _announce(sets.sample_set(opened, save, size, page_set, seed))


@app.command()
def delete(
    page_set: Annotated[str, typer.Argument(metavar="SET")], collection: CollectionOption = None
) -> None:
    """Forget a set. Its pages stay in the collection."""
    from webmine.features.explore import sets

    with open_collection(collection) as opened:
        sets.delete_set(opened, page_set)
    console.print(f"Deleted the set {page_set!r}.")


def _announce(saved: "PageSet") -> None:
    console.print(f"Saved {saved.size:,} as the set {saved.name!r}.")
