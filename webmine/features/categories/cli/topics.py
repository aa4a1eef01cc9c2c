"""webmine cluster, evaluate and classify."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webmine.features.categories.terminal import (
    figure,
    make_table,
    page_cell,
    render_assessment,
    render_topics,
    render_waiting,
)
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import CollectionOption, console, open_collection, plain

if TYPE_CHECKING:
    from webmine.features.categories.loading import ClassifierReport, Member

TaxonomyOption = Annotated[
    str | None, typer.Option("--taxonomy", "-t", help="One of several taxonomies, instead of the main one.")
]
_WHAT, _METHOD = "What is clustered", "Method"
_SHOWN_DOUBTS = 10

commands = typer.Typer()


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
    set_name: Annotated[
        str | None,
        typer.Option("--set", help="A saved set; its taxonomy gets its name.", rich_help_panel=_WHAT),
    ] = None,
    by: Annotated[str | None, typer.Option(help="page, segment or paragraph.", rich_help_panel=_WHAT)] = None,
    synonyms: Annotated[
        Path | None,
        typer.Option(help="A file with a group a line: car, auto, motor car.", rich_help_panel=_METHOD),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(help="More stop words. May be repeated.", rich_help_panel=_METHOD)
    ] = None,
    phrases: Annotated[
        bool, typer.Option("--phrases", help="Count two-word phrases too.", rich_help_panel=_METHOD)
    ] = False,
    weighting: Annotated[
        str | None, typer.Option(help="Plain k-means on boolean, tf or tfidf.", rich_help_panel=_METHOD)
    ] = None,
    similarity: Annotated[
        str | None,
        typer.Option(help="Plain k-means by euclidean, cosine, pearson or jaccard.", rich_help_panel=_METHOD),
    ] = None,
) -> None:
    """Group the pages by topic. Categories that you edited are kept."""
    from webmine.features.categories.recipe import Recipe
    from webmine.features.categories.synonyms import read_synonyms
    from webmine.features.categories.topics import cluster_collection

    recipe = Recipe(
        k=k,
        seed=seed,
        set_name=set_name,
        by=by,
        synonyms=read_synonyms(synonyms) if synonyms else {},
        stop_words=ignore or [],
        phrases=phrases,
        weighting=weighting and weighting.lower().replace("-", ""),
        similarity=similarity and similarity.lower(),
    )
    with open_collection(collection) as opened:
        console.print(render_topics(cluster_collection(opened, recipe, taxonomy=taxonomy, fresh=fresh)))


@commands.command()
def evaluate(
    collection: CollectionOption = None,
    labels: Annotated[Path | None, typer.Option(help="True labels: a table of url and label.")] = None,
    field: Annotated[str | None, typer.Option(help="True labels: this field of the pages, or site.")] = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Measure the clusters by entropy, purity and NMI, beside twelve kinds of k-means."""
    from webmine.features.categories.evaluate import evaluate_taxonomy
    from webmine.features.categories.loading import count_unfiled, load_taxonomy
    from webmine.features.categories.topics import cluster_collection

    with open_collection(collection) as opened:
        found = load_taxonomy(opened, taxonomy)
        if found is None:
            console.print("The collection had no clusters, so they are made first, as by `webmine cluster`.")
            found = cluster_collection(opened).taxonomy
        assessment = evaluate_taxonomy(opened, taxonomy=found.name, labels=labels, field=field)
        console.print(render_assessment(assessment))
        if waiting := count_unfiled(opened.store, found):
            console.print(render_waiting(waiting))


@commands.command()
def classify(collection: CollectionOption = None, taxonomy: TaxonomyOption = None) -> None:
    """File new and changed pages under the taxonomy, with the best of several classifiers."""
    from webmine.features.categories.classify import classify_pages
    from webmine.features.categories.loading import require_taxonomy

    with open_collection(collection) as opened:
        outcome = classify_pages(opened, taxonomy=taxonomy)
        names = {c.number: c.name for c in require_taxonomy(opened, taxonomy).categories}
    _print_report(outcome.report)
    _print_filed(outcome.filed, names)


def _print_report(report: "ClassifierReport") -> None:
    if report.accuracy is None:
        console.print(f"Classifier: {report.chosen}. There are too few pages or categories to test it.")
        return
    tried = ", ".join(f"{candidate} {accuracy:.1%}" for candidate, accuracy in report.candidates.items())
    console.print(f"Classifier: {report.chosen}, with an accuracy of {report.accuracy:.1%}", style="bold")
    console.print(f"Agreement with the taxonomy in cross-validation: {tried}.\n")
    table = make_table("Category", ">Examples", ">Accuracy", ">Precision")
    for row in report.categories:
        shares = figure(row.recall, ".0%"), figure(row.precision, ".0%")
        table.add_row(plain(row.name), f"{row.examples:,}", *shares)
    console.print(table)


def _print_filed(filed: list["Member"], names: dict[int, str]) -> None:
    if not filed:
        console.print("\nThere are no new or changed pages to file.")
        return
    console.print(f"\nFiled {counted(len(filed), 'page')}, the least sure first:", style="bold")
    table = make_table(">Confidence", "Category", "Page")
    for member in filed[:_SHOWN_DOUBTS]:
        category = names.get(member.category, "(set aside with a deleted category)")
        confidence = member.how if member.confidence is None else f"{member.confidence:.0%}"
        table.add_row(confidence, plain(category), page_cell(member))
    console.print(table)
    if rest := filed[_SHOWN_DOUBTS:]:
        console.print(f"... and {len(rest):,} more. Correct a page with `webmine taxonomy move`.")
    if aside := sum(member.category not in names for member in filed):
        console.print(
            f"Set aside, for being like a deleted category: {counted(aside, 'page')}. "
            "`webmine find --only set-aside` lists them."
        )
