import io
import json

from tests.spiders.helpers import wait_until
from tests.web.visiting import FROM_OUR_PAGE, client_for
from webmine import api

NAME = "हिंदी की किताब.txt"


def upload(client, *files):
    form = {"files": [(io.BytesIO(content), name) for name, content in files]}
    started = client.post("/start/import", data=form, headers=FROM_OUR_PAGE)
    wait_until(lambda: all(job.status is not None for job in client.application.extensions["jobs"].values()))
    return client.get(started.location).text


def test_a_file_keeps_its_name_and_its_one_page(store, tmp_path):
    client = client_for(store)
    namesakes = ("a.txt", b"Owls hunt."), ("a.txt", b"Larks sing.")
    said = upload(client, (NAME, b"Bees make honey."), *namesakes, ("broken.pdf", b"%PDF-1.4 and no more"))
    assert "broken.pdf: unreadable" in said

    said = upload(client, (NAME, b"Bees make wax."), *namesakes)

    assert f"{NAME} replaces the earlier file of that name" in said
    api.export_table(store, "files", "pages", tmp_path / "pages.jsonl")
    texts = [json.loads(line)["text"] for line in (tmp_path / "pages.jsonl").read_text().splitlines()]
    assert texts == ["Bees make wax.", "Owls hunt.", "Larks sing."]
