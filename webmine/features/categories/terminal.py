"""Taxonomies and their evaluation as Rich renderables, for commands and for the close of a crawl."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rich import box
from rich.console import Group, RenderableType, group
from rich.table import Column, Table
from rich.text import Text

from webmine.features.categories.clusters import MEASURES
from webmine.features.categories.heat import heat_tables
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import console, plain

if TYPE_CHECKING:
    from webmine.features.categories.taxonomy import (
        Category,
        ClassifierReport,
        Clustering,
        Evaluation,
        Member,
        Taxonomy,
    )

_SHOWN_DOUBTS = 10
_SHOWN_TERMS = 8
_SHOWN_HINTS = 5
_FEW_LABELS = 50
_EXAMPLE_CHARACTERS = 90


def render_topics(made: "Clustering") -> RenderableType:
    """The categories, any notes, and the evaluation if there is one."""
    parts = [render_taxonomy(made.taxonomy, made.examples), *map(plain, made.notes)]
    if made.taxonomy.evaluation:
        parts += [Text(), render_evaluation(made.taxonomy.evaluation)]
    return Group(*parts)


def render_taxonomy(taxonomy: "Taxonomy", examples: dict[int, list["Member"]]) -> RenderableType:
    partitioned = taxonomy.recipe.partitioned
    table = make_table(
        ">No.", "Category", ">Pages", *[">Passages"] * partitioned, ">Cohesion", ">Distinct", spaced=True
    )
    for category in taxonomy.categories:
        table.add_row(
            str(category.number),
            _card(category, examples[category.number][:1]),
            f"{category.size:,}",
            *[f"{category.passages:,}"] * partitioned,
            _figure(category.cohesion),
            _figure(category.distinctness),
        )
    parts: list[RenderableType] = [plain(_headline(taxonomy), "bold"), table]
    if taxonomy.set_aside:
        parts.append(Text(f"Set aside with deleted categories: {counted(taxonomy.set_aside, 'page')}."))
    for hint in taxonomy.hints[:_SHOWN_HINTS]:
        parts.append(plain(f"Hint: {hint.action} {' '.join(map(str, hint.numbers))}. {hint.text}"))
    return Group(*parts)


def render_members(members: Iterable["Member"]) -> RenderableType:
    table = make_table(">Typicality", "How", "Page")
    for member in members:
        how = member.how if member.confidence is None else f"{member.how} {member.confidence:.0%}"
        table.add_row(_figure(member.typicality), how, _page_cell(member))
    return table


def print_report(report: "ClassifierReport") -> None:
    if report.accuracy is None:
        console.print(f"Classifier: {report.chosen}. There are too few pages or categories to test it.")
        return
    tried = ", ".join(f"{candidate} {accuracy:.1%}" for candidate, accuracy in report.candidates.items())
    console.print(f"Classifier: {report.chosen}, with an accuracy of {report.accuracy:.1%}", style="bold")
    console.print(f"Agreement with the taxonomy in cross-validation: {tried}.\n")
    table = make_table("Category", ">Examples", ">Accuracy", ">Precision")
    for row in report.categories:
        shares = _figure(row.recall, ".0%"), _figure(row.precision, ".0%")
        table.add_row(plain(row.name), f"{row.examples:,}", *shares)
    console.print(table)


def print_filed(filed: list["Member"], names: dict[int, str]) -> None:
    if not filed:
        console.print("\nThere are no new or changed pages to file.")
        return
    console.print(f"\nFiled {counted(len(filed), 'page')}, the least sure first:", style="bold")
    table = make_table(">Confidence", "Category", "Page")
    for member in filed[:_SHOWN_DOUBTS]:
        category = names.get(member.category, "(set aside with a deleted category)")
        confidence = member.how if member.confidence is None else f"{member.confidence:.0%}"
        table.add_row(confidence, plain(category), _page_cell(member))
    console.print(table)
    if rest := filed[_SHOWN_DOUBTS:]:
        console.print(f"... and {len(rest):,} more. Correct a page with `webmine taxonomy move`.")
    if aside := sum(member.category not in names for member in filed):
        console.print(
            f"Set aside, for being like a deleted category: {counted(aside, 'page')}. "
            "`webmine find --only set-aside` lists them."
        )


def make_table(*headings: str, spaced: bool = False) -> Table:
    """A heading that starts with ">" is that of a column of numbers."""
    columns = (
        Column(heading[1:], justify="right", no_wrap=True)
        if heading[0] == ">"
        else Column(heading, overflow="fold")
        for heading in headings
    )
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, leading=spaced)


def _page_cell(member: "Member") -> Text:
    if not (member.title or member.passage):
        return plain(member.url)
    address = member.url + f" (passage {member.part})" * bool(member.part)
    return Text("\n").join([plain(_example(member)), plain(address, "dim")])


def _figure(value: float | None, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form)


def _headline(taxonomy: "Taxonomy") -> str:
    recipe = taxonomy.recipe
    source = f"the set {recipe.set_name!r}" if recipe.set_name else repr(taxonomy.collection)
    size = counted(len(taxonomy.categories), "category", "categories")
    by = f", by {recipe.by}" * recipe.partitioned
    return f"Taxonomy {taxonomy.name!r} of {source}: {counted(taxonomy.pages, 'page')} in {size}{by}"


def _card(category: "Category", examples: list["Member"]) -> Text:
    remarks = (f" [{category.language}]" if category.language else "") + " (edited)" * category.kept
    lines = [plain(category.name, "bold") + Text(remarks, "not bold")]
    lines += [plain(f"query: {query}") for query in category.queries]
    if category.terms:
        lines.append(plain(", ".join(category.terms[:_SHOWN_TERMS])))
    lines += [plain(f"e.g. {_example(member)}", "dim") for member in examples]
    return Text("\n").join(lines)


def _example(member: "Member") -> str:
    text = " ".join((member.passage or member.title or member.url).split())
    return text if len(text) <= _EXAMPLE_CHARACTERS else text[: _EXAMPLE_CHARACTERS - 1] + "…"


@group()
def render_evaluation(evaluation: "Evaluation") -> Iterator[RenderableType]:
    measures = evaluation.measures
    documents = counted(measures["documents"], "document")
    if not measures["table"]:
        yield Text("There is nothing to evaluate: that takes at least two clusters.")
        return
    own = [f"{name} {_figure(measures[name], '.3f')}" for name in ("silhouette", "stability")]
    if agreement := measures["agreement"]:
        own.insert(0, "entropy {entropy:.3f}, purity {purity:.3f}, NMI {nmi:.3f}".format(**agreement))
    yield Text(f"These {measures['k']} categories of {documents}: {', '.join(own)}", "bold")
    if evaluation.outdated:
        yield Text("Pages have been filed or moved since. `webmine evaluate` measures them again.")
    yield plain(evaluation.source)
    if agreement:
        labelled = measures["labelled"]
        few = " That is too few for small differences to mean anything." * (labelled < _FEW_LABELS)
        yield Text(f"{labelled:,} documents have a label, of {measures['classes']} kinds.{few}")
    else:
        yield Text("Or give `webmine evaluate` --labels FILE or --field NAME.")
    sample = f", on a sample of {measures['sampled']:,}" * (measures["sampled"] < measures["documents"])
    yield Text(f"\nPlain k-means with as many clusters{sample}:")
    grid = make_table("Measure", "Vectors", *(f">{name.capitalize()}" for name in MEASURES))
    for table in heat_tables(measures["table"]):
        for place, (weighting, row) in enumerate(table.rows.items()):
            grid.add_row(
                "" if place else table.title, weighting, *(_figure(value, ".3f") for value, _ in row)
            )
        grid.add_section()
    yield grid
    yield Text(
        "Lower entropy is better; for the others, higher." if agreement else "Higher is better.", "dim"
    )
