"""webmine taxonomy: read and edit the categories."""

from typing import Annotated

import typer

from webmine.features.categories.cli.topics import TaxonomyOption
from webmine.features.categories.terminal import make_table, render_members, render_taxonomy, render_waiting
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import CollectionOption, console, open_collection, plain

app = typer.Typer(
    help="Read and edit the categories. Edits outlast new pages and a new clustering.", no_args_is_help=True
)
CategoryArgument = Annotated[str, typer.Argument(help="A category's name or number.")]

commands = typer.Typer()
commands.add_typer(app, name="taxonomy")


@app.command()
def show(
    category: Annotated[str | None, typer.Argument(help="List the pages of this name or number.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many of its pages.")] = 20,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """The categories, with hints on what to split or merge; or the most typical pages of one."""
    from webmine.features.categories.loading import count_unfiled, members, require_taxonomy, typical_examples

    with open_collection(collection) as opened:
        found = require_taxonomy(opened, taxonomy)
        if category is not None:
            chosen = found.category(category)
            console.print(plain(f"{chosen.number}. {chosen.name}: {counted(chosen.size, 'page')}", "bold"))
            console.print(plain(", ".join(chosen.terms)))
            console.print(render_members(members(opened.store, found, chosen.number, limit=limit)))
            return
        console.print(render_taxonomy(found, typical_examples(opened.store, found)))
        if waiting := count_unfiled(opened.store, found):
            console.print(render_waiting(waiting))
        if found.history:
            console.print(plain(f"Last change: {found.history[0]}"))
        if found.next_redo:
            console.print(plain(f"To redo: {found.next_redo.summary}"))


@app.command()
def rename(
    old: CategoryArgument, new: str, collection: CollectionOption = None, taxonomy: TaxonomyOption = None
) -> None:
    """Give a category your own name."""
    from webmine.features.categories.edits import rename_category

    with open_collection(collection) as opened:
        _say(rename_category(opened, old, new, taxonomy=taxonomy))


@app.command()
def move(
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="Addresses, or their last parts.")],
    to: Annotated[str, typer.Option(help="A category's name or number. A new name makes a category.")],
    passage: Annotated[
        list[int] | None, typer.Option(help="Only this passage of the page, by its number. May be repeated.")
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="The name is new, though it is like another.")] = False,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Put pages in a category, where they stay."""
    from webmine.features.categories.edits import move_pages, move_passages
    from webmine.features.categories.moving import PagePassage

    if passage and len(urls) > 1:
        raise typer.BadParameter("With --passage, name one page.")
    with open_collection(collection) as opened:
        if passage:
            chosen = [PagePassage(urls[0], part) for part in passage]
            _say(move_passages(opened, chosen, to, new=new, taxonomy=taxonomy))
        else:
            _say(move_pages(opened, urls, to, new=new, taxonomy=taxonomy))


@app.command()
def merge(
    categories: Annotated[list[str], typer.Argument(metavar="CATEGORY...", help="Names or numbers.")],
    new_name: Annotated[str | None, typer.Option("--name", help="The name of the result.")] = None,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Make one category of several."""
    from webmine.features.categories.edits import merge_categories

    with open_collection(collection) as opened:
        _say(merge_categories(opened, categories, new_name, taxonomy=taxonomy))


@app.command()
def split(
    category: CategoryArgument,
    parts: Annotated[int, typer.Option("--parts", "-k", help="Into how many.")] = 2,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Cluster the pages of one category into several."""
    from webmine.features.categories.edits import split_category

    with open_collection(collection) as opened:
        _say(split_category(opened, category, parts, taxonomy=taxonomy))


@app.command()
def delete(
    category: CategoryArgument, collection: CollectionOption = None, taxonomy: TaxonomyOption = None
) -> None:
    """Remove a category. Its pages stay in the collection."""
    from webmine.features.categories.edits import delete_category

    with open_collection(collection) as opened:
        _say(delete_category(opened, category, taxonomy=taxonomy))


@app.command()
def create(
    new_name: Annotated[str, typer.Argument(metavar="NAME")],
    query: Annotated[str | None, typer.Option(help="Take the pages that match, now and later.")] = None,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Add a category, empty or from a full-text query."""
    from webmine.features.categories.edits import create_category

    with open_collection(collection) as opened:
        _say(create_category(opened, new_name, query, taxonomy=taxonomy))


@app.command()
def undo(collection: CollectionOption = None, taxonomy: TaxonomyOption = None) -> None:
    """Take back the latest edit or clustering. Repeat it to go further back."""
    from webmine.features.categories import edits

    with open_collection(collection) as opened:
        _say(edits.undo(opened, taxonomy=taxonomy))


@app.command()
def redo(collection: CollectionOption = None, taxonomy: TaxonomyOption = None) -> None:
    """Make again what was undone last."""
    from webmine.features.categories import edits

    with open_collection(collection) as opened:
        _say(edits.redo(opened, taxonomy=taxonomy))


@app.command("list")
def list_all(collection: CollectionOption = None) -> None:
    """The taxonomies of the collection."""
    from webmine.features.categories.loading import list_taxonomies

    with open_collection(collection) as opened:
        found = list_taxonomies(opened)
    table = make_table("Taxonomy", "Of", "By", ">Categories", ">Pages", ">Steps to undo")
    for each in found:
        source = f"set {each.recipe.set_name}" if each.recipe.set_name else "all pages"
        sizes = (f"{size:,}" for size in (len(each.categories), each.pages, len(each.history)))
        table.add_row(plain(each.name), plain(source), each.recipe.by, *sizes)
    console.print(table if found else "There is no taxonomy yet. Run `webmine cluster`.")


@app.command()
def drop(taxonomy: str, collection: CollectionOption = None) -> None:
    """Remove a whole taxonomy with its edits. This cannot be undone."""
    from webmine.features.categories.edits import drop_taxonomy

    with open_collection(collection) as opened:
        _say(drop_taxonomy(opened, taxonomy))


def _say(sentence: str) -> None:
    console.print(plain(sentence), soft_wrap=True)
