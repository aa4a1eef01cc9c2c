"""The server, as the SDK's own client sees it."""

import asyncio
import json
import random
import re
import sys

import pytest
from mcp import Client, StdioServerParameters
from sqlalchemy import update

from tests.commands import PROJECT
from tests.stored import add_pages
from webmine.features.assistant.server import PART_CHARACTERS, QUOTED, in_parts, make_server
from webmine.pages.reading import read_page
from webmine.store.schema import pages

KEY = "s3same0pen1234"
BEES, KEYED, GONE = "http://a.test/bees", f"http://a.test/w?api_key={KEY}", "http://a.test/gone"


@pytest.fixture
def notes(store):
    filler = "".join(f"<p>Remark {n} tells of the garden, its walls and its paths.</p>" for n in range(400))
    html = f'<title>Bees</title>{filler}<h2 id="wax">Wax</h2><p>Bees make wax in glands on their bellies.</p>'
    texts = {KEYED: f"Wasps make paper. See {KEYED} for more.", GONE: "Wasps once made clay pots."}
    add_pages(store, "notes", {BEES: read_page(html, BEES, keep="all"), **texts})
    with store.write() as connection:
        connection.execute(update(pages).filter_by(url=GONE).values(gone_at=1))
    return store


def call(store, tool, **arguments):
    async def ask():
        async with Client(make_server(store)) as client:
            return await client.call_tool(tool, {"collection": "notes"} | arguments)

    result = asyncio.run(ask())
    assert KEY not in str(result)
    return result.content[0].text if result.is_error else result.structured_content


def test_an_answer_has_its_passage_and_a_link_that_can_be_read(notes):
    answer = call(notes, "ask", question="Where do bees make wax?")
    best = answer["matches"][0]
    assert answer["notice"] == QUOTED
    assert "glands" in best["passage"] and best["passage_url"] == f"{BEES}#wax"
    page = call(notes, "read_page", url=best["passage_url"])
    assert (page["part"], page["parts"]) == (2, 2) and "## Wax" in page["text"]
    assert call(notes, "read_page", url="a.test/bees")["text"].startswith("# Bees\n\nRemark 0")


def test_keys_and_gone_pages_stay_out(notes):
    [match] = call(notes, "find", query="wasps")["matches"]
    assert match["url"] == "http://a.test/w?api_key=***"
    assert "Wasps make paper" in call(notes, "read_page", url=match["url"])["text"]
    assert "is gone" in call(notes, "read_page", url=GONE)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("find", {"collection": "ntoes", "query": "bees"}, "The store has: notes"),
        ("ask", {"question": " "}, "question is empty"),
        ("read_page", {"url": f"{KEYED}x\0"}, "has no page"),
        ("read_page", {"url": BEES, "part": 3}, "parts 1 to 2"),
    ],
)
def test_a_wrong_call_is_told_its_cause(notes, tool, arguments, message):
    assert message in call(notes, tool, **arguments)


def test_the_parts_are_short_and_hold_the_whole_text():
    chance = random.Random(0)
    for gaps in (["\n\n", "\n", " "], [" "], [""]):
        text = "".join("x" * chance.randrange(3000) + chance.choice(gaps) for _ in range(40))
        parts = list(in_parts(text))
        assert "".join(parts) == text and max(map(len, parts)) <= PART_CHARACTERS


@pytest.mark.slow
def test_the_documented_settings_start_it(notes, caplog):
    [settings] = re.findall(r"```json\n(.*?)```", (PROJECT / "docs/feeding.md").read_text(), re.S)
    given = json.loads(settings)["mcpServers"]["webmine"]
    environment = given["env"] | {"WEBMINE_DIR": str(notes.directory), "WEBMINE_MODEL": "none"}
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "webmine", *given["args"]], env=environment, cwd=PROJECT
    )

    async def talk():
        async with Client(server) as client:
            return (await client.list_tools()).tools, await client.call_tool("list_collections", {})

    tools, listed = asyncio.run(talk())
    assert [tool.name for tool in tools] == ["list_collections", "find", "ask", "read_page"]
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert listed.structured_content["collections"] == [{"name": "notes", "pages": 2}]
    assert [record for record in caplog.records if record.name.startswith("mcp")] == []  # as of a stray line
