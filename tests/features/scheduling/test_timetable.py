import random
import re
from datetime import UTC, datetime

import pytest

from tests.commands import PROJECT
from webmine.crawling.attachments import MAX_PACKED_BYTES, pack, unpacked
from webmine.errors import InputError
from webmine.features.scheduling.timetable import read_timetable
from webmine.files.examples import read_examples

CLEAN = """
timezone = "Europe/Berlin"
nodes = ["http://127.0.0.1:1"]

[jobs.court]
cron = "30 2 * * *"
spider = "judis"
arguments = { first = "next", cluster = false }
settings = { DOWNLOAD_DELAY = 2 }
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "jobs.toml").write_bytes(text.encode(encoding))
        return read_timetable(tmp_path / "jobs.toml")

    return read


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        (" = ", "\xa0=\xa0"),
        ("[jobs.court]", '[[job]]\nname = "court"'),
        ("arguments", "Args"),
        ("Europe/Berlin", "europe/berlin "),
        ('["http://127.0.0.1:1"]', '"127.0.0.1:1/"'),
        ("30 2", " 30\\t2 "),
        ("judis", "JUDIS"),
        ("DOWNLOAD_DELAY", "download_delay"),
    ],
)
def test_other_spellings_mean_the_same(read, old, new):
    assert read(CLEAN.replace(old, new)) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(read, encoding):
    assert read(CLEAN, encoding) == read(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("30 2", "30 25", "job 'court': cron '30 25 * * *': bad hour"),
        ("* * *", "30 2 *", "bad day-of-month"),
        ("Europe/Berlin", "Berlin", "Did you mean Europe/Berlin?"),
        ("judis", "judas", "spider must be one of focused, iterate"),
        ("first", "frist", "Did you mean first?"),
        ('"next"', "-1", "first must be"),
        ("cron", "corn", "Did you mean cron?"),
        ('"judis"', "judis", "line 7"),
        ("DOWNLOAD_DELAY", "WEBMINE_BRAVE_KEY", "may hold a secret"),
        ('first = "next"', 'profile = "gone.toml"', "a file that exists"),
        ('first = "next"', 'profile = "jobs.toml"', "Unknown key 'timezone'"),
        ("http://127", "ftp://127", "is no address"),
        ("spider =", "workers = 0\nspider =", "workers must be"),
    ],
)
def test_mistakes_are_named(read, old, new, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(CLEAN.replace(old, new))


def test_a_nodes_password_is_kept_out_of_sight(read):
    [node] = read(CLEAN.replace("//127", "//me:hunter%402@127")).nodes
    assert node.credentials.password == "hunter@2"
    assert "hunter" not in repr(node)


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2027-03-27 12:00", ["03-28 01:00", "03-29 00:30"]),  # 02:30 does not exist
        ("2027-10-30 12:00", ["10-31 00:30", "11-01 01:30"]),  # 02:30 comes twice
        ("2027-10-31 01:10", ["11-01 01:30", "11-02 01:30"]),  # between the two
    ],
)
def test_a_daily_job_runs_once_when_the_clocks_change(read, start, expected):
    [job] = read(CLEAN).jobs
    first = job.first_time_after(datetime.fromisoformat(start).replace(tzinfo=UTC).timestamp())
    second = job.first_time_after(first.timestamp())
    assert [f"{moment:%m-%d %H:%M}" for moment in (first, second)] == expected


def test_checking_and_listing_need_no_node_and_no_store(webmine, tmp_path):
    (tmp_path / "jobs.toml").write_text(CLEAN)
    assert "1 job on 1 node" in webmine.run("schedule", tmp_path / "jobs.toml", "--check").stdout
    listed = webmine.run("schedule", tmp_path / "jobs.toml", "--next").stdout
    assert len(re.findall(r":00 CES?T +court \(judis\)", listed)) == 3
    assert not webmine.directory.exists()


def test_the_timetable_in_the_docs_is_sound(read, tmp_path):
    (tmp_path / "syllabus.csv").write_text("cells\n")
    example = re.search(r"```toml\n(.*?)```", (PROJECT / "docs" / "operations.md").read_text(), re.S)[1]
    assert {job.spider for job in read(example).jobs} == {"search", "judis", "site"}


def test_examples_arrive_as_they_were_read(read, tmp_path):
    for name, text in {
        "good/a.html": "<title>Bees</title><p>Honey is sweet.",
        "bad/b.txt": "Cars\n\nrust",
    }.items():
        (tmp_path / "topic" / name).parent.mkdir(parents=True)
        (tmp_path / "topic" / name).write_text(text)
    arguments = 'url = "http://127.0.0.1:1/", examples = "topic"'
    [job] = read(CLEAN.replace("judis", "focused").replace('first = "next"', arguments)).jobs
    with unpacked(job.arguments_to_send()) as attached:
        arrived = read_examples(str(attached["examples"])).texts
    words = {name: [text.split() for text in texts] for name, texts in arrived.items()}
    assert words == {"good": [["Bees", "Honey", "is", "sweet."]], "bad": [["Cars", "rust"]]}


@pytest.mark.parametrize("size", [0, 1, 74_000, 76_000, MAX_PACKED_BYTES - 1000])
def test_attachments_come_back_whole_in_pieces_that_fit_a_command_line(size):
    content = random.Random(size).randbytes(size)
    arguments = pack({"keywords/liste ä.xlsx": content})
    assert max(map(len, arguments.values())) < 2**17
    with unpacked(arguments) as attached:
        assert (attached["keywords"].name, attached["keywords"].read_bytes()) == ("liste ä.xlsx", content)
    assert not attached["keywords"].exists()


def test_attachments_that_are_too_large_or_damaged_are_refused():
    with pytest.raises(InputError, match="too large to send"):
        pack({"keywords/k": random.Random(0).randbytes(MAX_PACKED_BYTES)})
    with pytest.raises(InputError, match="damaged"), unpacked({"_files_0": "AAAA"}):
        pass
