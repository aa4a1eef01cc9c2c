"""webmine find, webmine embed and webmine set"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from webmine.errors import InputError
from webmine.features import categories, explore
from webmine.text.matching.query import is_plain
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import (
    CollectionOption,
    GoneOption,
    JsonOption,
    console,
    open_collection,
    plain,
    print_json,
)

if TYPE_CHECKING:
    from webmine.features.explore.finding import Match
    from webmine.store.sets import PageSet
    from webmine.text.matching.snippets import Piece

app = typer.Typer(
    help="Work with named sets of pages. `webmine find --save` makes one.", no_args_is_help=True
)
SaveOption = Annotated[str, typer.Option("--save", metavar="NAME", help="The name of the new set.")]

commands = typer.Typer()
commands.add_typer(app, name="set")


@commands.command()
def find(
    query: Annotated[
        list[str] | None, typer.Argument(help='Words, word*, "phrases", AND, OR, NOT, NEAR and brackets.')
    ] = None,
    collection: CollectionOption = None,
    ask: Annotated[str, typer.Option(metavar="TEXT", help="A question: rank by words and meaning.")] = "",
    language: Annotated[str, typer.Option(help="A language's code, such as en or de.")] = "",
    synonyms: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A group a line. Default: the taxonomy's.")
    ] = None,
    site: Annotated[str, typer.Option(help="A host, with its subdomains.")] = "",
    since: Annotated[str, typer.Option(help="Published in or after 2004, 2004-05 or 2004-05-31.")] = "",
    until: Annotated[str, typer.Option(help="Published in or before.")] = "",
    tier: Annotated[str, typer.Option(help="high, average or low.")] = "",
    category: Annotated[str, typer.Option(help="A category's name.")] = "",
    taxonomy: Annotated[str, typer.Option(help="The category's taxonomy, if not the main one.")] = "",
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME=WORDS", help="As in bench=bhagwati. May be repeated.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--is", metavar="NAME=VALUE", help="A whole value, as `correlate` counts it."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="STATE", help="Such as originals, undated, new or set-aside.")
    ] = None,
    cites: Annotated[
        str, typer.Option(help="A case that is not stored, by its first citation in `cases`.")
    ] = "",
    page_set: Annotated[str, typer.Option("--set", help="Search within this set.")] = "",
    like: Annotated[str, typer.Option(metavar="URL", help="Find pages like this stored page.")] = "",
    like_set: Annotated[str, typer.Option(help="Find pages like those of this set.")] = "",
    weak: Annotated[
        bool, typer.Option("--weak", help="With --ask or --like: list weak matches too.")
    ] = False,
    gone: GoneOption = False,
    order: Annotated[str, typer.Option(help="best, newest or oldest.")] = "best",
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Pages to show.")] = 10,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Keep all matches as a set.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="A JSON line a page.")] = False,
) -> None:
    """Search the stored pages."""
    criteria = explore.Criteria(
        query=" ".join(query or []),
        site=site,
        since=since,
        until=until,
        tier=tier,
        category=category,
        taxonomy=taxonomy,
        fields=[_pair("--field", "WORDS", pair) for pair in field or []],
        page_set=page_set,
        like_page=like,
        like_set=like_set,
        ask=ask,
        language=language,
        synonyms=categories.read_synonyms(synonyms) if synonyms else None,
        only=only or [],
        values=[_pair("--is", "VALUE", pair) for pair in values or []],
        cites=cites,
        weak=weak,
        gone=gone,
    )
    with open_collection(collection) as opened:
        found = explore.find(opened, criteria, order=order, limit=limit)
        saved = None if save is None else explore.save_set(opened, save, criteria)
    if found.answered is False:
        lead = explore.UNANSWERED + " These are the nearest passages.\n" * bool(found.matches)
        Console(stderr=as_json).print(plain(lead, "bold yellow"))
    for match in found.matches:
        (_print_json if as_json else _print_match)(match)
    notes = [*found.notes, *([f"Did you mean: {found.suggestion}"] if found.suggestion else [])]
    if not found.total and len(criteria.query.split()) > 1 and is_plain(criteria.query):
        notes.append("Every word must occur. To ask in your own words, use --ask.")
    if found.weak:
        notes.append(f"--weak adds {counted(found.weak, 'weaker match', 'weaker matches')}.")
    if as_json:
        sys.stderr.writelines(f"{printable(note)}\n" for note in notes)
        return
    console.print(
        f"Showing {len(found.matches):,} of {found.total:,}." if found.total else "No page matches."
    )
    for note in notes:
        console.print(plain(note), soft_wrap=True)
    if saved:
        _announce(saved)


@commands.command()
def embed(collection: CollectionOption = None) -> None:
    """Make all vectors now, so that a question can find any page by its meaning."""
    from webmine.store.ranking.embedding import embed_collection
    from webmine.text.meaning.model import load_model

    with open_collection(collection) as opened:
        model, warning = load_model()
        if model is None:
            raise InputError(warning or "WEBMINE_MODEL is none, so there are no vectors to make.")
        console.print(f"Made the vectors of {counted(embed_collection(opened, model), 'page')}.")


@app.command("list")
def list_sets(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """Show the sets and how each was made."""
    with open_collection(collection) as opened:
        found = explore.list_sets(opened)
    if as_json:
        return print_json(sets=found)
    table = Table("Set", "Pages", "Made from", box=None)
    for page_set in found:
        table.add_row(plain(page_set.name), f"{page_set.size:,}", plain(page_set.origin))
    return console.print(table if found else "No sets yet. Save one with `webmine find QUERY --save NAME`.")


def _combining(operation: str) -> Callable[..., None]:
    def command(
        names: Annotated[list[str], typer.Argument(metavar="SET SET...")],
        save: SaveOption,
        collection: CollectionOption = None,
    ) -> None:
        with open_collection(collection) as opened:
            _announce(explore.combine_sets(opened, save, operation, names))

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
    with open_collection(collection) as opened:
        _announce(explore.sample_set(opened, save, size, page_set, seed))


@app.command()
def delete(
    page_set: Annotated[str, typer.Argument(metavar="SET")], collection: CollectionOption = None
) -> None:
    """Forget a set. Its pages stay in the collection."""
    with open_collection(collection) as opened:
        explore.delete_set(opened, page_set)
    console.print(f"Deleted the set {page_set!r}.")


def _announce(saved: "PageSet") -> None:
    console.print(f"Saved {saved.size:,} as the set {saved.name!r}.")


def _pair(option: str, what: str, pair: str) -> tuple[str, str]:
    name, equals, words = pair.partition("=")
    if not equals:
        raise InputError(f"Write {option} as NAME={what}, not {pair!r}.")
    return name.strip(), words


def _print_match(match: "Match") -> None:
    title = _styled(match.title, "bold") or Text("Untitled", "bold")
    console.print(title, *([Text("(answers it)", "green")] if match.answers else []))
    console.print(
        plain(f"  {match.passage_url or match.url}  {match.published or ''}", "dim"), soft_wrap=True
    )
    if match.gone_at:
        console.print(plain(f"  Gone since {match.gone_at:%Y-%m-%d}", "red"))
    if match.heading:
        console.print(plain(f"  {match.heading}", "italic"))
    if said := match.attribution:
        console.print(plain(f"  {said.whose_words}:", "italic" if said.is_the_courts else "bold magenta"))
    for line in (
        _styled(match.snippet),
        *([plain(said.citation, "italic")] if said else []),
        *(plain(line, "dim") for line in (match.judgment.lines() if match.judgment else ())),
    ):
        console.print(Padding(line, (0, 0, 0, 2), expand=False))
    console.print()


def _print_json(match: "Match") -> None:
    title, snippet = ("".join(piece.text for piece in pieces) for pieces in (match.title, match.snippet))
    row: dict[str, object] = {
        "url": match.url,
        "title": title,
        "published": match.published,
        "snippet": snippet,
    }
    row |= {"language": match.language, "gone_at": match.gone_at and match.gone_at.isoformat()}
    if match.score is not None:
        row |= {
            name: getattr(match, name) for name in ("passage", "passage_url", "heading", "score", "answers")
        }
    if match.judgment:
        row |= match.judgment._asdict() | {"copies": [copy.url for copy in match.judgment.copies]}
    if match.attribution:
        row |= {"speaker": match.speaker, "paragraph": match.paragraph, **match.attribution._asdict()}
    print(json.dumps(row, default=str))


def _styled(pieces: "list[Piece]", style: str = "") -> Text:
    return Text.assemble(*((printable(text), "bold yellow" * marked) for text, marked in pieces), style=style)
