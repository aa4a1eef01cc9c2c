"""webmine cluster, evaluate and classify."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webmine.cli.common import CollectionOption, console, open_collection
from webmine.display.cells import plain
from webmine.display.topics import (
    figure,
    make_table,
    page_cell,
    render_assessment,
    render_topics,
    render_waiting,
)
from webmine.text.messages.wording import counted

if TYPE_CHECKING:
    from webmine.library.taxonomy.loading import ClassifierReport, Member

TaxonomyOption = Annotated[
    str | None, typer.Option("--taxonomy", "-t", help="One of several taxonomies, instead of the main one.")
]
_WHAT, _METHOD = "What is clustered", "Method"
_SHOWN_DOUBTS = 10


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
    from webmine.library.taxonomy.recipe import Recipe
    from webmine.library.taxonomy.synonyms import read_synonyms
    from webmine.library.taxonomy.topics import cluster_collection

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
    with open_collection(collection) as (store, name):
        console.print(render_topics(cluster_collection(store, name, recipe, taxonomy=taxonomy, fresh=fresh)))


def evaluate(
    collection: CollectionOption = None,
    labels: Annotated[Path | None, typer.Option(help="True labels: a table of url and label.")] = None,
    field: Annotated[str | None, typer.Option(help="True labels: this field of the pages, or site.")] = None,
    taxonomy: TaxonomyOption = None,
) -> None:
    """Measure the clusters by entropy, purity and NMI, beside twelve kinds of k-means."""
    from webmine.library.taxonomy.evaluate import evaluate_taxonomy
    from webmine.library.taxonomy.loading import count_unfiled, load_taxonomy
    from webmine.library.taxonomy.topics import cluster_collection

    with open_collection(collection) as (store, name):
        found = load_taxonomy(store, name, taxonomy)
        if found is None:
            console.print("The collection had no clusters, so they are made first, as by `webmine cluster`.")
            found = cluster_collection(store, name).taxonomy
        assessment = evaluate_taxonomy(store, name, taxonomy=found.name, labels=labels, field=field)
        console.print(render_assessment(assessment))
        if waiting := count_unfiled(store, found):
            console.print(render_waiting(waiting))


def classify(collection: CollectionOption = None, taxonomy: TaxonomyOption = None) -> None:
    """File new and changed pages under the taxonomy, with the best of several classifiers."""
    from webmine.library.taxonomy.classify import classify_pages
    from webmine.library.taxonomy.loading import require_taxonomy

    with open_collection(collection) as (store, name):
        outcome = classify_pages(store, name, taxonomy=taxonomy)
        names = {c.number: c.name for c in require_taxonomy(store, name, taxonomy).categories}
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
