"""The examples of the manual's pages on feeding and exporting."""

import json
import re
import shlex

from tests.commands import PROJECT
from tests.spiders.helpers import article
from webmine.features.scheduling.timetable import read_timetable

TEXT = "".join((PROJECT / "docs" / name).read_text() for name in ("feeding.md", "import-export.md"))


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", TEXT, re.S))


def test_the_scheduled_job_and_the_commands_run(webmine, answer, tmp_path):
    site = answer({"/": article("front", ["/a"]), "/a": article("bees")})
    (tmp_path / "jobs.toml").write_text(blocks("toml").replace("https://example.org/docs/", site.url))
    [job] = read_timetable(tmp_path / "jobs.toml").jobs
    webmine.crawl(job.spider, cluster="no", **job.arguments_to_send())
    assert len(list((tmp_path / "manual").rglob("*.md"))) == 2

    for line in blocks("sh").splitlines():
        words = [tmp_path / word if "." in word or word == "manual" else word for word in shlex.split(line)]
        printed = webmine.run(*words[1:]).stdout
        if "mirror" in words:
            assert "2 pages, 0 written" in printed
        if "--json" in words:
            assert json.loads(printed)["collections"][0]["pages"] == 2
    assert len((tmp_path / "changes.jsonl").read_text().splitlines()) == 2
    assert webmine.export("pages", "copy") == webmine.export("pages", "docs")
