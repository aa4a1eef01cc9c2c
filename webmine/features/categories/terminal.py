"""Taxonomies and their evaluation as Rich renderables, for commands and for the close of a crawl."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from webmine.text.messages.wording import counted
from webmine.toolkit.commands import plain

if TYPE_CHECKING:
    from webmine.features.categories.categories import Category
    from webmine.features.categories.loading import Assessment, Member, Taxonomy
    from webmine.features.categories.topics import Topics

_SHOWN_TERMS = 8
_SHOWN_HINTS = 5
_FEW_LABELS = 50
_EXAMPLE_CHARACTERS = 90


def render_topics(topics: "Topics") -> RenderableType:
    """The categories, any notes, and the evaluation if there is one."""
    parts = [render_taxonomy(topics.taxonomy, topics.examples), *map(plain, topics.notes)]
    if topics.taxonomy.evaluation:
        parts += [Text(), render_assessment(topics.taxonomy.evaluation)]
    return Group(*parts)


def render_taxonomy(taxonomy: "Taxonomy", examples: dict[int, list["Member"]]) -> RenderableType:
    partitioned = taxonomy.recipe.partitioned
    table = make_table(
        ">No.", "Category", ">Pages", *[">Passages"] * partitioned, ">Cohesion", ">Distinct", spaced=True
    )
    for category in taxonomy.categories:
        table.add_row(
            str(category.number),
            _card(category, examples.get(category.number, [])[:1]),
            f"{category.size:,}",
            *[f"{category.passages:,}"] * partitioned,
            figure(category.cohesion),
            figure(category.distinctness),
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
        table.add_row(figure(member.typicality), how, page_cell(member))
    return table


def render_assessment(assessment: "Assessment") -> RenderableType:
    return Group(*_assessment_parts(assessment))


def render_waiting(pages: int) -> RenderableType:
    return Text(f"Waiting for `webmine classify`: {counted(pages, 'new or changed page')}.")


def make_table(*headings: str, spaced: bool = False) -> Table:
    """A heading that starts with ">" is that of a column of numbers."""
    columns = (
        Column(heading[1:], justify="right", no_wrap=True)
        if heading[0] == ">"
        else Column(heading, overflow="fold")
        for heading in headings
    )
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, leading=spaced)


def page_cell(member: "Member") -> Text:
    return (
        Text("\n").join(
            [
                plain(_example(member)),
                plain(member.url + f" (passage {member.part})" * bool(member.part), "dim"),
            ]
        )
        if member.title or member.passage
        else plain(member.url)
    )


def figure(value: float | None, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form)


def _headline(taxonomy: "Taxonomy") -> str:
    recipe = taxonomy.recipe
    source = f"the set {recipe.set_name!r}" if recipe.set_name else repr(taxonomy.collection)
    categories = counted(len(taxonomy.categories), "category", "categories")
    by = f", by {recipe.by}" * recipe.partitioned
    return f"Taxonomy {taxonomy.name!r} of {source}: {counted(taxonomy.pages, 'page')} in {categories}{by}"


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


def _assessment_parts(assessment: "Assessment") -> Iterator[RenderableType]:
    measures = assessment.measures
    documents = counted(measures["documents"], "document")
    if not measures["table"]:
        yield Text("There is nothing to evaluate: that takes at least two clusters.")
        return
    own = [f"{name} {figure(measures[name], '.3f')}" for name in ("silhouette", "stability")]
    if agreement := measures["agreement"]:
        own.insert(0, "entropy {entropy:.3f}, purity {purity:.3f}, NMI {nmi:.3f}".format(**agreement))
    yield Text(f"These {measures['k']} categories of {documents}: {', '.join(own)}", "bold")
    if assessment.outdated:
        yield Text("Pages have been filed or moved since. `webmine evaluate` measures them again.")
    yield plain(assessment.source)
    if agreement:
        few = " That is too few for small differences to mean anything." * (
            measures["labelled"] < _FEW_LABELS
        )
        yield Text(f"{measures['labelled']:,} documents have a label, of {measures['classes']} kinds.{few}")
    sample = f", on a sample of {measures['sampled']:,}" * (measures["sampled"] < measures["documents"])
    yield Text(f"\nPlain k-means with as many clusters{sample}:")
    yield _grid(measures["table"])
    yield Text(
        "Lower entropy is better; for the others, higher." if agreement else "Higher is better.", "dim"
    )


def _grid(cells: list[dict[str, Any]]) -> Table:
    """Three weightings by four similarities, for each measure."""
    similarities = dict.fromkeys(cell["measure"] for cell in cells)
    table = make_table("Measure", "Vectors", *(f">{name.capitalize()}" for name in similarities))
    has_truth = all(cell["agreement"] for cell in cells)
    for measure in ("Entropy", "Purity", "NMI") if has_truth else ("Silhouette",):
        for place, (weighting, row) in enumerate(groupby(cells, lambda cell: cell["weighting"])):
            values = ((cell["agreement"] if has_truth else cell)[measure.lower()] for cell in row)
            table.add_row("" if place else measure, weighting, *(figure(value, ".3f") for value in values))
        table.add_section()
    return table
