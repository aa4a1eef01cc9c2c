"""webmine trends and correlate."""

import math
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from webmine.features.categories import TaxonomyOption, make_table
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
    from webmine.features.trends.significance import Correlation
    from webmine.features.trends.trends import Series, Trends

_BARS = "·▁▂▃▄▅▆▇█"

commands = typer.Typer()


@commands.command()
def trends(
    terms: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TERM]...", help="Words or queries to follow, instead of the categories."),
    ] = None,
    period: Annotated[
        str | None, typer.Option(help="day, week, month, quarter, year or decade; chosen if not given.")
    ] = None,
    spiking: Annotated[bool, typer.Option("--spiking", help="Find the terms that spike.")] = False,
    field: Annotated[
        str, typer.Option(metavar="NAME", help="Follow a field's values, as of disposition.")
    ] = "",
    counts: Annotated[bool, typer.Option("--counts", help="Print each period's numbers.")] = False,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Categories or terms over the dates of publication, with spikes marked."""
    from webmine.features.trends.trends import find_spiking_terms, find_trends, find_value_trends

    if spiking and terms:
        raise typer.BadParameter("Give terms or --spiking, not both.")
    if field and (spiking or terms):
        raise typer.BadParameter("Give --field without terms or --spiking.")
    with open_collection(collection) as opened:
        if spiking:
            found = find_spiking_terms(opened, taxonomy=taxonomy, period=period)
        elif field:
            found = find_value_trends(opened, field, taxonomy=taxonomy, period=period)
        else:
            found = find_trends(opened, taxonomy=taxonomy, terms=terms or (), period=period)
    if as_json:
        series = [picked(one, "name counts spikes") for one in found.series]
        left_out = [picked(one, "reason pages") for one in found.omissions]
        print_json(**picked(found, "period labels totals"), series=series, left_out=left_out)
        return
    span = f"{found.labels[0]} to {found.labels[-1]}"
    console.print(f"{counted(sum(found.totals), 'page')} by {found.period}, {span}", style="bold")
    if omitted := [f"{counted(pages, 'page')} {reason}" for reason, pages, _ in found.omissions]:
        console.print(f"Left out: {', '.join(omitted)}.")
    (_print_counts if counts else _print_lines)(found)
    _print_spikes(found)


@commands.command()
def correlate(
    against: Annotated[
        str | None,
        typer.Argument(
            help="site, year, label, a field such as judges, or taxonomy:NAME; chosen if not given."
        ),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many pairs to list.")] = 20,
    collection: CollectionOption = None,
    taxonomy: TaxonomyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Which categories go with which sites, field values or categories of another taxonomy."""
    from webmine.features.trends.correlations import attributes, find_correlations

    with open_collection(collection) as opened:
        found = find_correlations(opened, against, taxonomy=taxonomy)
        if as_json:
            links = [vars(link) | {"significant": link.significant} for link in found.links[:limit]]
            print_json(**vars(found) | {"links": links})
            return
        against = found.against
        if not found.links:
            others = ", ".join(each for each in attributes(opened, taxonomy=taxonomy) if each != against)
            console.print(plain(found.why_empty + f" Try: {others}." * bool(others)))
            return
    significant = [link for link in found.links if link.significant]
    scope = f"{counted(found.pages, 'page')}, {counted(found.comparisons, 'comparison')}"
    console.print(
        plain(f"Categories against {against}: {scope}, {len(significant) or 'none'} significant", "bold")
    )
    if not significant:
        console.print("These pairs come closest, but chance can explain them.")
    _print_links(significant[:limit] if significant else found.links[: min(limit, 5)])
    console.print(
        "Lift is pages / expected. p is from Fisher's exact test, with Holm's correction.", style="dim"
    )


def _print_links(links: list["Correlation"]) -> None:
    table = make_table("Category", "Value", ">Pages", ">Expected", ">Lift", ">p")
    for link in links:
        figures = f"{link.count:,}", f"{link.expected:,.1f}", f"{link.lift:.2f}", _chance(link.p)
        table.add_row(plain(link.category), plain(link.value), *figures)
    console.print(table)


def _print_lines(found: "Trends") -> None:
    """The bars go under the name, so that they have the whole width."""
    from webmine.features.trends.trends import Series

    for series in (Series("All pages", found.totals, [], found.scope), *found.series):
        console.print(
            "", plain(f"{series.name} ({sum(series.counts):,})"), _bars(series), sep="\n", overflow="fold"
        )


def _bars(series: "Series") -> Text:
    tallest, width = max(*series.counts, 1), max(min(console.width // len(series.counts), 4), 1)
    bars = Text(
        "".join(_BARS[math.ceil((len(_BARS) - 1) * count / tallest)] * width for count in series.counts)
    )
    for spike in series.spikes:
        bars.stylize("bold red", spike.place * width, (spike.place + 1) * width)
    if spiked := {spike.place for spike in series.spikes}:
        bars.append(
            "\n" + "".join((" ^"[place in spiked]) * width for place in range(max(spiked) + 1)), "red"
        )
    return bars


def _print_counts(found: "Trends") -> None:
    table = make_table(found.period.capitalize(), ">All", *(f">{n}" for n, _ in enumerate(found.series, 1)))
    spiked = [{spike.place for spike in series.spikes} for series in found.series]
    for place, label in enumerate(found.labels):
        cells = (
            "^" * (place in own) + f"{s.counts[place]:,}" for s, own in zip(found.series, spiked, strict=True)
        )
        table.add_row(label, f"{found.totals[place]:,}", *cells)
    console.print(table)
    for number, series in enumerate(found.series, 1):
        console.print(plain(f"{number}: {series.name}"))


def _print_spikes(found: "Trends") -> None:
    spikes = sorted(((spike, s.name) for s in found.series for spike in s.spikes), key=lambda x: x[0].place)
    if not spikes:
        console.print("\nNo spikes: no share of the pages jumps by more than chance can explain.")
        return
    table = make_table(found.period.capitalize(), "Spike (^)", ">Pages", ">Expected", ">p")
    for spike, name in spikes:
        figures = f"{spike.count:,}", f"{spike.expected:,.1f}", _chance(spike.p)
        table.add_row(found.labels[spike.place], plain(name), *figures)
    console.print("", table)


def _chance(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
