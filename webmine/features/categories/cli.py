"""webmine cluster, evaluate, classify and taxonomy."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webmine.features import categories
from webmine.features.categories import terminal
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import (
    CollectionOption,
    JsonOption,
    console,
    open_collection,
    picked,
    plain,
    print_json,
)

if TYPE_CHECKING:
    from webmine.features.categories.taxonomy import Taxonomy

_OF_A_CATEGORY = "number name size passages terms queries language cohesion distinctness"
_OF_A_MEMBER = "url title passage how confidence typicality"

TaxonomyOption = Annotated[
    str | None, typer.Option("--taxonomy", "-t", help="One of several taxonomies, instead of the main one.")
]
CategoryArgument = Annotated[str, typer.Argument(help="A category's name or number.")]
_what = partial(typer.Option, rich_help_panel="What is clustered")
_method = partial(typer.Option, rich_help_panel="Method")

app = typer.Typer(
    help="Read and edit the categories. Edits outlast new pages and a new clustering.", no_args_is_help=True
)
commands = typer.Typer()
commands.add_typer(app, name="taxonomy")


@commands.command()
def cluster(
    collection: CollectionOption = None,
    k: Annotated[
        int | None, typer.Option("-k", "--k", help="How many clusters; chosen if not given.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same clusters.")] = 0,
    taxonomy: Annotated[
        str | None, typer.Option("--taxonomy", "-t", help="Make or renew this taxonomy, not the main one.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Forget the edits.")] = False,
    set_name: Annotated[str | None, _what("--set", help="A saved set; its taxonomy gets its name.")] = None,
    by: Annotated[str | None, _what(help="page, segment or paragraph.")] = None,
    synonyms: Annotated[
        Path | None, _method(help="A file with a group a line: car, auto, motor car.")
    ] = None,
    ignore: Annotated[list[str] | None, _method(help="More stop words. May be repeated.")] = None,
    phrases: Annotated[bool, _method("--phrases", help="Count two-word phrases too.")] = False,
    weighting: Annotated[str | None, _method(help="Plain k-means on boolean, tf or tfidf.")] = None,
    similarity: Annotated[
        str | None, _method(help="Plain k-means by euclidean, cosine, pearson or jaccard.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Group the pages by topic. Categories that you edited are kept."""
    recipe = categories.Recipe(
        k=k,
        seed=seed,
        set_name=set_name,
        by=by,
        synonyms=categories.read_synonyms(synonyms) if synonyms else {},
        stop_words=ignore or [],
        phrases=phrases,
        weighting=weighting and weighting.lower().replace("-", ""),
        similarity=similarity and similarity.lower(),
    )
    with open_collection(collection) as opened:
        made = categories.cluster_collection(opened, recipe, taxonomy=taxonomy, fresh=fresh)
    if as_json:
        print_json(**_described(made.taxonomy), notes=made.notes)
    else:
        console.print(terminal.render_topics(made))


@commands.command()
def evaluate(
    collection: CollectionOption = None,
    labels: Annotated[Path | None, typer.Option(help="True labels: a table of url and label.")] = None,
    field: Annotated[str | None, typer.Option(help="True labels: this field of the pages, or site.")] = None,
    taxonomy: TaxonomyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the clusters by entropy, purity and NMI, beside twelve kinds of k-means."""
    with open_collection(collection) as opened:
        found = categories.load_taxonomy(opened, taxonomy)
        if found is None:
            typer.echo(
                "The collection had no clusters, so they are made first, as by `webmine cluster`.",
                err=as_json,
            )
            found = categories.cluster_collection(opened).taxonomy
        evaluation = categories.evaluate_taxonomy(opened, taxonomy=found.name, labels=labels, field=field)
        if as_json:
            print_json(**vars(evaluation))
            return
        console.print(terminal.render_evaluation(evaluation))
        _say_what_waits(categories.count_unfiled(opened, found))


@commands.command()
def classify(
    collection: CollectionOption = None, taxonomy: TaxonomyOption = None, as_json: JsonOption = False
) -> None:
    """File new and changed pages under the taxonomy, with the best of several classifiers."""
    with open_collection(collection) as opened:
        outcome = categories.classify_pages(opened, taxonomy=taxonomy)
        names = {c.number: c.name for c in categories.require_taxonomy(opened, taxonomy).categories}
    if as_json:
        filed = [picked(one, _OF_A_MEMBER) | {"category": names.get(one.category)} for one in outcome.filed]
        print_json(report=outcome.report, filed=filed)
        return
    terminal.print_report(outcome.report)
    terminal.print_filed(outcome.filed, names)


@app.command()
def show(
    category: Annotated[str | None, typer.Argument(help="List the pages of this name or number.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many of its pages.")] = 20,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
    as_json: JsonOption = False,
) -> None:
    """The categories, with hints on what to split or merge; or the most typical pages of one."""
    with open_collection(collection) as opened:
        found = categories.require_taxonomy(opened, taxonomy)
        if as_json and category is None:
            print_json(**_described(found), unfiled=categories.count_unfiled(opened, found))
            return
        if category is not None:
            chosen = found.category(category)
            members = categories.members(opened, found, chosen.number, limit=limit)
            if as_json:
                print_json(
                    **picked(chosen, _OF_A_CATEGORY), pages=[picked(one, _OF_A_MEMBER) for one in members]
                )
                return
            console.print(plain(f"{chosen.number}. {chosen.name}: {counted(chosen.size, 'page')}", "bold"))
            console.print(plain(", ".join(chosen.terms)))
            console.print(terminal.render_members(members))
            return
        console.print(terminal.render_taxonomy(found, categories.typical_examples(opened, found)))
        _say_what_waits(categories.count_unfiled(opened, found))
        if found.history:
            console.print(plain(f"Last change: {found.history[0].summary}"))
        if found.next_redo:
            console.print(plain(f"To redo: {found.next_redo.summary}"))


@app.command()
def rename(
    old: CategoryArgument, new: str, collection: CollectionOption = None, taxonomy: TaxonomyOption = None
) -> None:
    """Give a category your own name."""
    with open_collection(collection) as opened:
        _say(categories.rename_category(opened, old, new, taxonomy=taxonomy))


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
    if passage and len(urls) > 1:
        raise typer.BadParameter("With --passage, name one page.")
    with open_collection(collection) as opened:
        if passage:
            chosen = [categories.PagePassage(urls[0], part) for part in passage]
            _say(categories.move_passages(opened, chosen, to, new=new, taxonomy=taxonomy))
        else:
            _say(categories.move_pages(opened, urls, to, new=new, taxonomy=taxonomy))


@app.command()
def merge(
    names: Annotated[list[str], typer.Argument(metavar="CATEGORY...", help="Names or numbers.")],
    new_name: Annotated[str | None, typer.Option("--name", help="The name of the result.")] = None,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Make one category of several."""
    with open_collection(collection) as opened:
        _say(categories.merge_categories(opened, names, new_name, taxonomy=taxonomy))


@app.command()
def split(
    category: CategoryArgument,
    parts: Annotated[int, typer.Option("--parts", "-k", help="Into how many.")] = 2,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Cluster the pages of one category into several."""
    with open_collection(collection) as opened:
        _say(categories.split_category(opened, category, parts, taxonomy=taxonomy))


@app.command()
def delete(
    category: CategoryArgument, collection: CollectionOption = None, taxonomy: TaxonomyOption = None
) -> None:
    """Remove a category. Its pages stay in the collection."""
    with open_collection(collection) as opened:
        _say(categories.delete_category(opened, category, taxonomy=taxonomy))


@app.command()
def create(
    new_name: Annotated[str, typer.Argument(metavar="NAME")],
    query: Annotated[str | None, typer.Option(help="Take the pages that match, now and later.")] = None,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Add a category, empty or from a full-text query."""
    with open_collection(collection) as opened:
        _say(categories.create_category(opened, new_name, query, taxonomy=taxonomy))


@app.command()
def undo(collection: CollectionOption = None, taxonomy: TaxonomyOption = None) -> None:
    """Take back the latest edit or clustering. Repeat it to go further back."""
    with open_collection(collection) as opened:
        _say(categories.undo(opened, taxonomy=taxonomy))


@app.command()
def redo(collection: CollectionOption = None, taxonomy: TaxonomyOption = None) -> None:
    """Make again what was undone last."""
    with open_collection(collection) as opened:
        _say(categories.redo(opened, taxonomy=taxonomy))


@app.command("list")
def list_all(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """The taxonomies of the collection."""
    with open_collection(collection) as opened:
        found = categories.list_taxonomies(opened)
    if as_json:
        print_json(taxonomies=list(map(_described, found)))
        return
    table = terminal.make_table("Taxonomy", "Of", "By", ">Categories", ">Pages", ">Steps to undo")
    for each in found:
        source = f"set {each.recipe.set_name}" if each.recipe.set_name else "all pages"
        sizes = (f"{size:,}" for size in (len(each.categories), each.pages, len(each.history)))
        table.add_row(plain(each.name), plain(source), each.recipe.by, *sizes)
    console.print(table if found else "There is no taxonomy yet. Run `webmine cluster`.")


@app.command()
def drop(taxonomy: str, collection: CollectionOption = None) -> None:
    """Remove a whole taxonomy with its edits. This cannot be undone."""
    with open_collection(collection) as opened:
        _say(categories.drop_taxonomy(opened, taxonomy))


def _described(taxonomy: "Taxonomy") -> dict[str, object]:
    listed = [picked(category, _OF_A_CATEGORY) for category in taxonomy.categories]
    return picked(taxonomy, "name pages set_aside recipe hints evaluation") | {"categories": listed}


def _say(sentence: str) -> None:
    console.print(plain(sentence), soft_wrap=True)


def _say_what_waits(pages: int) -> None:
    if pages:
        console.print(f"Waiting for `webmine classify`: {counted(pages, 'new or changed page')}.")
