"""webmine cases"""

from typing import TYPE_CHECKING, Annotated

import typer
from rich.padding import Padding

from webmine.errors import InputError
from webmine.features.categories import make_table
from webmine.pages.judgments.fields import listed
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import CollectionOption, JsonOption, console, open_collection, plain, print_json

if TYPE_CHECKING:
    from webmine.features.cases.law import CaseLaw, Reference

commands = typer.Typer()


@commands.command()
def cases(
    url: Annotated[
        str | None, typer.Argument(help="A judgment's address, or its end: what it cites, and who cites it.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="Rows of each list.")] = 10,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """The leading cases of a collection of judgments, and the most cited that it lacks."""
    from webmine.features.cases.law import case_law, references
    from webmine.store.summaries import PageFinder, load_page

    with open_collection(collection) as opened:
        if url is None:
            if not (law := case_law(opened, limit)):
                raise InputError(
                    f"{opened.name!r} has no judgments. Crawl them with `judis`, or import their files."
                )
            return print_json(**vars(law)) if as_json else _print_case_law(law)
        with opened.read() as connection:
            page_id = PageFinder(connection, opened.name).find(url)
            page = load_page(connection, opened.name, page_id or 0)
        if page is None:
            raise InputError(f"There is no page {url} in {opened.name}. Give its stored address.")
        cites, cited_by = references(opened, page.id)
    if as_json:
        return print_json(url=page.url, title=page.title, fields=page.fields, cites=cites, cited_by=cited_by)
    console.print(plain(page.title, "bold"))
    for name in ("disposition_sentence", "closing_lines"):
        if name in page.fields:
            console.print(plain(f"{page.fields.get('disposition', 'no clear outcome')}: {page.fields[name]}"))
    for entry in listed(page.fields, "citator"):
        console.print(plain(entry))
    _print_references(f"Cites {counted(len(cites), 'case')}", cites)
    return _print_references(f"Cited by {counted(len(cited_by), 'judgment')}", cited_by)


def _print_case_law(law: "CaseLaw") -> None:
    console.print(
        f"{counted(law.judgments, 'judgment')}; cases cited: {law.cases_cited:,}; "
        f"of those stored: {law.cases_stored:,}",
        style="bold",
    )
    leading = [
        (case.title or case.url, str(case.published or ""), f"{case.cited_by:,}", f"{case.pagerank:.2f}")
        for case in law.leading
    ]
    missing = [(case.name, "; ".join(case.citations), f"{case.cited_by:,}") for case in law.missing]
    for headings, rows in (
        (("Leading case", "Date", ">Cited by", ">PageRank"), leading),
        (("Not stored yet", "Citations", ">Cited by"), missing),
        (("Judge", ">Judgments"), [(judge, f"{count:,}") for judge, count in law.judges]),
        (("Section", ">Judgments"), [(section, f"{count:,}") for section, count in law.sections]),
    ):
        table = make_table(*headings)
        for row in rows:
            table.add_row(*map(plain, row))
        if rows:
            console.print("", table)


def _print_references(heading: str, found: "list[Reference]") -> None:
    console.print(heading, style="bold")
    for one in found:
        console.print(plain("  ".join(filter(None, [one.title, "; ".join(one.citations)]))))
        console.print(plain(f"  {one.url or 'not stored'}", "dim"), soft_wrap=True)
        console.print(Padding(plain(one.sentence, "italic"), (0, 0, 1, 2), expand=False))
