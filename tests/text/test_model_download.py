from tests.commands import Webmine
from tests.spiders.helpers import article, searx


def test_the_requests_for_a_model_stay_out_of_a_crawls_log(serve, tmp_path):
    hub, site = serve({}), serve({"/": article(1)})
    engine = serve({"/search": searx(lambda query: [f"{site.url}/"])})
    hosted = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
    webmine = Webmine(tmp_path / "data", WEBMINE_MODEL="nobody/model", **hosted)

    # In a process of its own, since the library reads its address when it is imported.
    crawl = webmine.start_crawl("search", keyword="article", engine_url=engine.url, results=1, cluster="no")
    said = "".join(crawl.communicate(timeout=600))

    assert hub.fetched() and "Hugging Face answered HTTP 404" in said
    assert hub.url not in said
