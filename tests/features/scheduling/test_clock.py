"""The timetable's decisions, against stand-ins for Scrapyd and at made-up times."""

import base64
import json
from datetime import UTC, datetime
from urllib.parse import parse_qsl

import pytest

from tests.postgres import free_port
from tests.servers import Reply
from webmine.features.scheduling.clock import dispatch, run_due
from webmine.features.scheduling.timetable import read_timetable
from webmine.store import runs

NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)
START, HOUR = NOON.timestamp() - 60, 3600


class StandIn:
    def __init__(self, running=(), refusal=None):
        self.running, self.finished, self.forms, self.refusal = list(running), [], [], refusal

    def __call__(self, asked):
        if asked.headers["Authorization"] != "Basic " + base64.b64encode(b"webmine:sesame").decode():
            return Reply(status=401)
        if asked.path == "/listjobs.json":
            states = {"pending": [], "running": self.running, "finished": self.finished}
            return json.dumps(
                {"status": "ok"} | {s: [{"id": id_} for id_ in ids] for s, ids in states.items()}
            )
        if self.refusal:
            return json.dumps({"status": "error", "message": self.refusal})
        self.forms.append(dict(parse_qsl(asked.body.decode())))
        self.running.append(self.forms[-1]["jobid"])
        return json.dumps({"status": "ok"})

    def finish(self):
        self.running, self.finished = [], self.finished + self.running


@pytest.fixture
def hourly(serve, tmp_path, monkeypatch):
    """hourly(node, ...) is a timetable of one job. None stands for a dead node."""
    monkeypatch.setenv("SCRAPYD_PASSWORD", "sesame")
    monkeypatch.delenv("SCRAPYD_USERNAME", raising=False)

    def timetable(*nodes, workers=1):
        urls = [serve(node).url if node else f"http://127.0.0.1:{free_port()}" for node in nodes]
        job = f'[jobs.court]\ncron = "@hourly"\nspider = "judis"\nworkers = {workers}'
        job += '\nsettings.LOG_LEVEL = "INFO"'
        (tmp_path / "jobs.toml").write_text(f"nodes = {json.dumps(urls)}\n{job}")
        return read_timetable(tmp_path / "jobs.toml")

    return timetable


def test_a_job_goes_to_the_least_busy_node_that_takes_it(hourly, store, caplog):
    busy, calm, bare = StandIn(["a", "b"]), StandIn(["c"]), StandIn(refusal="project 'webmine' not found")
    timetable = hourly(None, busy, bare, calm)
    assert run_due(store, timetable, START)
    assert not calm.forms

    assert run_due(store, timetable, START + 60)

    [form] = calm.forms
    assert (form["spider"], form["jobid"], form["setting"]) == (
        "judis",
        "court-20270101T120000-1",
        "LOG_LEVEL=INFO",
    )
    assert not busy.forms
    assert f"{timetable.nodes[0].address} cannot be reached" in caplog.text
    assert "scrapyd-deploy" in caplog.text


def test_workers_are_spread(hourly, store):
    nodes = [StandIn(), StandIn(["a"]), StandIn(["b", "c", "d"])]
    timetable = hourly(*nodes, workers=3)
    dispatch(store, timetable.nodes, timetable.jobs[0], NOON)
    assert [len(node.forms) for node in nodes] == [2, 1, 0]


def test_missed_runs_are_made_up_once(hourly, any_store):
    node = StandIn()
    timetable = hourly(node)
    for now, submitted in [(0, 0), (5.5 * HOUR, 1), (5.6 * HOUR, 1), (6.1 * HOUR, 2)]:
        assert run_due(any_store, timetable, START + now)
        assert len(node.forms) == submitted
        node.finish()


def test_a_job_never_overlaps_itself(hourly, store, caplog):
    first, second = StandIn(["court-house-20270101T000000-1"]), StandIn()
    timetable = hourly(first, second)
    for hours in (0, 1, 2):
        run_due(store, timetable, START + hours * HOUR)
    assert len(first.forms + second.forms) == 1
    assert "still running" in caplog.text
    second.finish()
    run_due(store, timetable, START + 3 * HOUR)
    assert len(first.forms + second.forms) == 2


def test_a_job_on_a_node_out_of_reach_still_counts_as_running(hourly, store):
    node = StandIn()
    timetable = hourly(None, node)
    with store.write() as connection:
        runs.start_run(connection, "judis", "judis", {}, "court-20270101T110000-1")
    for hours in (0, 1):
        run_due(store, timetable, START + hours * HOUR)
    assert not node.forms


def test_a_job_stays_due_until_a_node_takes_it(hourly, store, monkeypatch, caplog):
    node = StandIn()
    timetable = hourly(node)
    run_due(store, timetable, START)
    monkeypatch.setenv("SCRAPYD_PASSWORD", "wrong")
    assert not run_due(store, timetable, START + 60)
    assert "SCRAPYD_PASSWORD" in caplog.text
    monkeypatch.setenv("SCRAPYD_PASSWORD", "sesame")
    assert run_due(store, timetable, START + 90)
    assert len(node.forms) == 1


def test_a_scheduler_that_died_just_after_submitting_does_not_submit_again(hourly, store):
    node = StandIn()
    timetable = hourly(node)
    run_due(store, timetable, START)
    dispatch(store, timetable.nodes, timetable.jobs[0], NOON)
    node.finish()
    assert run_due(store, timetable, START + 90)
    assert len(node.forms) == 1
