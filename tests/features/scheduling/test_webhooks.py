import json
import logging
from types import SimpleNamespace

import pytest

from tests.features.changes.test_noting import A, priced
from tests.features.housekeeping.test_tidying import contents
from tests.features.scheduling.test_clock import HOUR, START, StandIn
from tests.histories import close, crawl, visit
from tests.pipelines.test_redaction import ON as REDACTING
from tests.pipelines.test_redaction import SECRET, notice
from tests.servers import Reply
from webmine.errors import InputError
from webmine.features.scheduling.clock import run_due
from webmine.features.scheduling.timetable import read_timetable
from webmine.store import runs

KEY = "k3y-0f-th3-h00k"
JOB = '[jobs.court]\ncron = "@hourly"\nspider = "judis"\n'


@pytest.fixture
def watched(serve, store, tmp_path, monkeypatch, caplog):
    """An hourly job with a webhook. `at(seconds)` keeps the timetable then, and gives the calls it made."""
    monkeypatch.setenv("SCRAPYD_PASSWORD", "sesame")
    monkeypatch.delenv("SCRAPYD_USERNAME", raising=False)
    caplog.set_level(logging.DEBUG)
    node, hook = StandIn(), serve({f"/{KEY}": "ok"})
    (tmp_path / "jobs.toml").write_text(f'nodes = "{serve(node).url}"\n{JOB}webhook = "{hook.url}/{KEY}"')
    timetable = read_timetable(tmp_path / "jobs.toml")

    def at(seconds):
        before = len(hook.log)
        run_due(store, timetable, START + seconds)
        return [json.loads(asked.body) for asked in hook.log[before:]]

    at(0)
    yield SimpleNamespace(node=node, hook=hook, at=at)
    logged = [record.getMessage() for record in caplog.get_records("call")]
    assert KEY not in f"{logged} {contents(store)} {node.forms} {timetable}"


def test_news_is_told_once_when_the_run_has_ended_and_no_news_is_not(watched, store):
    crawl(store, {A: priced(2)})
    assert watched.at(60) == watched.at(70) == []
    run = visit(store, {A: priced(3)}, job=watched.node.running[0])
    assert watched.at(80) == []
    close(store, run)
    watched.node.finish()

    [call] = watched.at(90)

    assert (call["text"], call["status"]) == ("webmine job court: 1 changed", "finished")
    assert [(one["url"], one["added"]) for one in call["changes"]] == [(A, "A pot of tea costs £3 today.")]
    assert watched.at(600) == watched.at(60 + HOUR) == []
    crawl(store, {A: priced(3)}, job=watched.node.running[0])
    watched.node.finish()
    assert watched.at(600 + HOUR) == []


def test_an_items_change_is_told_with_its_old_and_new_value(watched, webmine, answer):
    site, tenders = answer({}), [{"id": 7, "closes": "2024-03-01", "fee": "£5"}]
    assert watched.at(60) == []
    for job in ("earlier", watched.node.running[0]):
        site.routes["/"] = Reply(json.dumps(tenders), content_type="application/json")
        webmine.crawl("site", url=site.url, cluster="no", _job=job)
        tenders[0] |= {"closes": "2024-04-01", "fee": "£6.50"}
    watched.node.finish()
    [call] = watched.at(90)
    assert call["item_counts"] == {"changed": 1, "new": 0, "gone": 0}
    assert [[row[name] for name in ("key", "field", "old", "new")] for row in call["item_changes"]] == [
        ["7", "closes", "2024-03-01", "2024-04-01"],
        ["7", "fee", 5, 6.5],
    ]


def test_a_run_that_failed_or_never_began_is_told(watched, store):
    watched.at(60)
    run = visit(store, {}, job=watched.node.running[0])
    with store.write() as connection:
        runs.update_run(connection, run.run_id, runs.Status.FAILED, error="No page: <!channel>")
    watched.node.finish()
    [failed] = watched.at(60 + HOUR)
    assert (failed["status"], failed["error"]) == ("failed", "No page: <!channel>")
    assert "<" not in failed["text"]

    watched.node.finish()
    assert "left no run" in watched.at(70 + HOUR)[0]["error"]

    watched.node.refusal = "project 'webmine' not found"
    assert "No node took court" in watched.at(60 + 2 * HOUR)[0]["error"]
    assert watched.at(600 + 2 * HOUR) == []


def test_a_call_that_is_refused_is_tried_again(watched, caplog):
    watched.at(60)
    watched.node.finish()
    watched.hook.routes = lambda asked: Reply(status=503)
    assert [len(watched.at(seconds)) for seconds in (70, 80)] == [1, 0]
    assert "The webhook of court answered HTTP 503" in caplog.text
    watched.hook.routes = lambda asked: "ok"
    assert [len(watched.at(seconds)) for seconds in (140, 2000)] == [1, 0]


@pytest.mark.parametrize(
    "line",
    [
        f'webhook = "hooks.test/{KEY}"',
        f'webhook = ["https://hooks.test/{KEY}"]',
        f"webhook = https://hooks.test/{KEY}",
        f'arguments.webhook = "https://hooks.test/{KEY}"',
        f'settings.webhook = "https://hooks.test/{KEY}"',
    ],
)
def test_a_webhook_in_the_wrong_form_is_refused_without_being_quoted(tmp_path, line):
    (tmp_path / "jobs.toml").write_text(JOB + line)
    with pytest.raises(InputError) as refusal:
        read_timetable(tmp_path / "jobs.toml")
    assert KEY not in str(refusal.value)


def test_a_word_that_a_pipeline_takes_out_is_not_told(watched, webmine, answer):
    site = answer({"/": notice(1)})
    options = {"url": site.url, "depth": 0, "cluster": "no"}
    webmine.crawl("site", REDACTING, **options)
    site.routes["/"] = notice(1, f"A new crane was ordered by {SECRET} today.")
    watched.at(60)

    webmine.crawl("site", REDACTING, keep="all", _job=watched.node.running[0], **options)
    watched.node.finish()

    told = json.dumps(watched.at(90))
    assert "crane was ordered by [name]" in told and SECRET not in told.lower()
