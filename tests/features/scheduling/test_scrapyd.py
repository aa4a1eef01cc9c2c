"""A real Scrapyd, which runs webmine from an egg."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

from tests.commands import PROJECT, Webmine
from tests.nodes import RunningNode
from tests.pdfs import make_pdf
from tests.servers import Reply, page
from tests.spiders.helpers import article, searx, stored, tree_site, wait_until
from tests.spiders.test_iterate import JUDGMENT
from webmine.features.scheduling.nodes import find_credentials
from webmine.store.database import Store
from webmine.store.runs import list_runs

QUICK = "settings = { DOWNLOAD_DELAY = 0, AUTOTHROTTLE_ENABLED = false, WEBMINE_WORKERS = 1 }"
PLAIN = ["AUTOTHROTTLE_ENABLED=0", "WEBMINE_WORKERS=1"]


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    return Webmine(tmp_path_factory.mktemp("operator"), WEBMINE_MODEL="none")


@pytest.fixture(scope="module")
def node(operator):
    with RunningNode(operator) as started:
        started.wait_until_ready()
        yield started


@pytest.fixture
def store(operator):
    with Store(operator.directory) as opened:
        yield opened


def runs_of(store, collection):
    with store.read() as connection:
        return list_runs(connection, collection)


def ended(store, collection, count=1):
    wait_until(
        lambda: time.sleep(0.1) or sum(r["status"] != "running" for r in runs_of(store, collection)) >= count
    )
    return runs_of(store, collection)[0]


def test_the_timetable_runs_search_and_judis_from_the_egg(operator, node, store, serve, tmp_path):
    judgments = {f"/{n}.pdf": make_pdf([JUDGMENT.replace("1961", f"197{n}")]) for n in (1, 2, 4)}
    court = serve({path: Reply(body, content_type="application/pdf") for path, body in judgments.items()})
    site = serve({f"/{n}": article(n) for n in range(4)})
    engine = serve({"/search": searx(lambda query: [f"{site.url}/{n}" for n in range(4)])})
    (tmp_path / "syllabus.csv").write_text("Keyword\narticle\nthe bako\n")
    (tmp_path / "jobs.toml").write_text(f"""
        nodes = ["{node.url}"]
        [jobs.syllabus]
        cron = "* * * * * *"
        spider = "search"
        arguments = {{ keywords = "syllabus.csv", engine_url = "{engine.url}", cluster = false }}
        {QUICK}
        [jobs.court]
        cron = "* * * * * *"
        spider = "judis"
        arguments = {{ url = "{court.url}/{{n}}.pdf", last = 5 }}
        {QUICK}
    """)

    scheduler = operator.start("schedule", tmp_path / "jobs.toml")
    try:
        wait_until(lambda: time.sleep(0.2) or (runs_of(store, "search") and runs_of(store, "judis")))
    finally:
        scheduler.terminate()
        scheduler.communicate()
    wait_until(lambda: time.sleep(0.2) or node.is_idle())

    search, judis = runs_of(store, "search")[-1], runs_of(store, "judis")[-1]
    assert (search["status"], search["counts"], search["error"]) == ("finished", {"ok": 4}, None)
    assert search["job"].startswith("syllabus-")
    assert search["arguments"]["keywords"] == "syllabus.csv"
    assert judis["status"] == "finished"
    results = operator.export("results", "search")
    assert {row["keyword"] for row in results} == {"article", "the bako"}
    assert all(row["tier"] for row in results)
    assert [row["published"][:4] for row in sorted(operator.export("pages", "judis"), key=str)] == [
        "1971",
        "1972",
        "1974",
    ]
    assert len(list((store.directory / "reports").glob("*.html"))) >= 2


def test_examples_and_a_profile_reach_the_node(operator, node, store, serve, tmp_path):
    bees = "Bees gather nectar and pollen, and the hive turns the nectar into honey for the queen's brood."
    for number in range(3):
        (tmp_path / "sent" / "examples").mkdir(parents=True, exist_ok=True)
        (tmp_path / "sent" / "examples" / f"{number}.html").write_text(page("Bees", bees))
    (tmp_path / "sent" / "calm.toml").write_text('unlike = ["casino"]')
    advert = "<aside><p>Win at the casino tonight.</p></aside></main>"
    site = serve({"/": page("Honey bees", bees).replace("</main>", advert)})
    (tmp_path / "sent" / "jobs.toml").write_text(f"""
        nodes = ["{node.url}"]
        [jobs.bees]
        cron = "@yearly"
        spider = "focused"
        arguments = {{ url = "{site.url}/", examples = "examples", profile = "calm.toml", cluster = false }}
        {QUICK}
    """)

    operator.run("schedule", tmp_path / "sent" / "jobs.toml", "--now", "bees")
    shutil.rmtree(tmp_path / "sent")

    assert ended(store, "focused")["status"] == "finished"
    [text] = [row["text"] for row in operator.export("pages", "focused")]
    assert "nectar" in text
    assert "casino" not in text


def test_a_cancelled_job_loses_nothing_and_a_failed_one_says_why(node, store, serve):
    site = serve(tree_site(30))
    job = {"project": "webmine", "spider": "site", "url": f"{site.url}/p/0", "cluster": "no"}

    with site.holding_after(10) as wait_until_held:
        job_id = node.ask("schedule", **job, setting=["DOWNLOAD_DELAY=0.1", *PLAIN])["jobid"]
        wait_until_held()
        node.ask("cancel", project="webmine", job=job_id)

    cancelled = ended(store, "site")
    assert (cancelled["job"], cancelled["status"]) == (job_id, "stopped")
    node.ask("schedule", **job, setting=["DOWNLOAD_DELAY=0", *PLAIN])
    node.ask("schedule", project="webmine", spider="iterate", url="no address")
    assert ended(store, "site", 2)["status"] == "finished"
    assert len([url for url in stored(store, site) if url.startswith("/p/")]) == len(site.fetched()) == 30
    failed = ended(store, "iterate")
    assert failed["status"] == "failed"
    assert "url must be" in failed["error"]


def test_scrapyd_deploy_works_from_a_clone_and_its_egg_is_what_runs(operator, node, store, serve, tmp_path):
    for name in ("webmine", "spiders", "pipelines"):
        shutil.copytree(PROJECT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE", "scrapy.cfg"):
        (tmp_path / name).write_text((PROJECT / name).read_text().replace(":6800", f":{node.port}"))
    with (tmp_path / "webmine" / "settings.py").open("a") as settings:
        settings.write('WEBMINE_CONTACT = "deployed@example.org"\n')
    environment = os.environ | {"SCRAPYD_PASSWORD": find_credentials(operator.directory).password}
    program = Path(sys.executable).with_name("scrapyd-deploy")

    done = subprocess.run([program], cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert '"spiders": 5' in done.stdout, done.stdout + done.stderr
    site = serve({"/1": article(1)})
    job = {"url": site.url + "/{n}", "last": 1, "collection": "deployed", "cluster": "no"}
    node.ask("schedule", project="webmine", spider="iterate", **job, setting=["DOWNLOAD_DELAY=0", *PLAIN])
    assert ended(store, "deployed")["status"] == "finished"
    assert "deployed@example.org" in site.log[-1].headers["User-Agent"]


@pytest.mark.slow
def test_a_node_wants_its_password_and_its_own_port(operator, node):
    assert requests.get(f"{node.url}/listjobs.json", timeout=60).status_code == 401
    assert (operator.directory / "node-password").stat().st_mode & 0o077 == 0
    assert find_credentials(operator.directory).password not in node.log()
    second = operator.run("node", "--port", node.port, check=False)
    assert second.returncode == 1
    assert "Try another --port" in second.stderr
