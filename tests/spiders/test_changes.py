import feedparser
from typer.testing import CliRunner

from tests.servers import page
from tests.spiders.helpers import article, prose
from webmine import api
from webmine.cli.main import app
from webmine.errors import InputError


def site(day):
    def dated(seed, more=""):
        html = page(f"Page {seed}", f"Updated {day} days ago\n{prose(seed)}\n{more}")
        return html.replace("</body>", f"<footer>Visitors: {day}041</footer></body>")

    return {
        "/": article(0, ["/price", "/noise", "/rewritten", "/gone", "/hidden", *(["/new"] * (day > 2))]),
        "/price": dated(1, f"A ticket <b> costs £{day}.50 \x1b[2J at the door."),
        "/noise": dated(2),
        "/rewritten": article(30 + day),
        "/gone": None if day > 2 else article(4),
        "/hidden": article(5, head='<meta name="robots" content="noindex">' * (day > 2)),
        "/new": article(6),
    }


def test_a_second_crawl_tells_its_true_changes_in_every_form(webmine, serve, store):
    server = serve(site(2))
    webmine.crawl("site", url=server.url, cluster="no")
    server.routes = site(3)

    said = webmine.crawl("site", url=server.url, cluster="no").stdout

    assert "1 new, 2 changed, 2 unchanged, 2 gone" in said and "Digest (2 changed, 1 new, 2 gone)" in said
    rows = api.read_table(store, "site", "changes").query("run == 2")
    assert dict(zip(rows.url.str.removeprefix(server.url), rows.change, strict=True)) == {
        "/price": "changed",
        "/rewritten": "changed",
        "/new": "new",
        "/gone": "gone",
        "/hidden": "gone",
    }
    shown = CliRunner().invoke(app, ["changes", "--since", "2020-01-31"]).stdout
    assert "- A ticket <b> costs £2.50" in shown and "+ A ticket <b> costs £3.50" in shown
    assert "/noise" not in shown and "\x1b" not in shown
    assert "Nothing has happened" in CliRunner().invoke(app, ["changes", "--since", "3 May 2100"]).stdout
    for unclear in ("01/02/2024", "soon"):
        assert isinstance(CliRunner().invoke(app, ["changes", "--since", unclear]).exception, InputError)
    feed = feedparser.parse(store.directory / "digests/site.atom")
    assert not feed.bozo and feed.entries[0].title == "site: 2 changed, 1 new, 2 gone"
    assert len({entry.id for entry in feed.entries}) == 2
    for html in (feed.entries[0].content[0].value, (store.directory / "digests/site.html").read_text()):
        assert "&lt;b&gt; costs <del>£2.50</del><ins>£3.50</ins>" in html
