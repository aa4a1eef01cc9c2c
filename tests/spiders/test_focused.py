import random

import pytest

from tests.crawling.focus.test_relevance import BEES, MORE_BEES, OTHERS
from tests.servers import page
from tests.spiders.helpers import outcomes, searx, stored
from webmine.errors import InputError
from webmine.files.examples import good_categories, read_examples

WORDS = {
    "tea": "tea leaves brew kettle oolong steep teapot aroma infusion harvest plantation cup",
    "law": "court appeal statute judge verdict plaintiff tribunal lawyer evidence contract ruling trial",
    "cars": "engine gearbox clutch tyre brake petrol chassis piston exhaust garage motorway steering",
}


def text_on(subject, seed):
    rng = random.Random(f"{subject}{seed}")
    return " ".join(f"The {' and '.join(rng.sample(WORDS[subject].split(), 5))}." for _ in range(8))


def web(links):
    """Pages at /SUBJECT/N, with the links that `links` gives for each path."""

    def answer(asked):
        subject, _, number = asked.path[1:].partition("/")
        return (
            page(f"Page {number}", text_on(subject, number), links(asked.path)) if subject in WORDS else None
        )

    return answer


@pytest.fixture
def examples(tmp_path):
    for subject in ("tea", "cars"):
        (tmp_path / "examples" / subject).mkdir(parents=True)
        for number in range(5):
            (tmp_path / "examples" / subject / f"{number}.txt").write_text(
                text_on(subject, f"example{number}")
            )
    return tmp_path / "examples"


def test_the_topic_is_fetched_first_and_alone_is_kept(webmine, serve, store, examples):
    def links(path):
        rng = random.Random(path)
        return [
            f"/{subject}/{rng.randrange(300)}" for subject in ("law", "cars", "law", "cars", "tea", "tea")
        ]

    site = serve(web(links))
    done = webmine.crawl(
        "focused", url=f"{site.url}/law/0", examples=examples, good="Tea", max_pages=60, cluster="no"
    )

    on_topic = [path for path in site.fetched() if path.startswith("/tea")]
    assert len(site.fetched()) == 60
    assert len(on_topic) >= 40  # a third of the links are on topic
    assert set(stored(store, site)) == set(on_topic)
    fetches = [row for row in webmine.export("fetches") if row["outcome"] != "pending"]
    assert all((row["relevance"] >= 0.5) == ("/tea/" in row["url"]) for row in fetches)
    assert sum(row["pagerank"] for row in fetches) == pytest.approx(1, abs=0.01)
    assert max(row["hub"] for row in fetches) == 1
    assert "raise max_pages" in done.stdout


@pytest.mark.parametrize(
    ("mode", "reached"), [("hard", {"/tea/0", "/tea/1"}), ("soft", {"/tea/0", "/tea/1", "/tea/2"})]
)
def test_only_soft_mode_crosses_irrelevant_pages_and_only_a_few(
    webmine, serve, store, examples, mode, reached
):
    chain = ["/tea/0", "/tea/1", "/law/1", "/law/2", "/tea/2", *(f"/cars/{n}" for n in range(6)), "/tea/3"]
    site = serve(web(lambda path: chain[chain.index(path) + 1 :][:1]))
    done = webmine.crawl(
        "focused", url=f"{site.url}/tea/0", examples=examples / "tea", mode=mode, cluster="no"
    )
    assert set(stored(store, site)) == reached
    assert outcomes(store, site)["/law/1"] == "off topic"
    assert "ran out of links" in done.stdout


def test_short_prose_without_counter_examples_and_a_page_of_only_links(webmine, serve, store, tmp_path):
    (tmp_path / "bees").mkdir()
    for number, text in enumerate(BEES):
        (tmp_path / "bees" / f"{number}.txt").write_text(text)
    wanted = {f"/bees/{number}": text for number, text in enumerate(MORE_BEES)}
    others = {f"/news/{number}": text for number, text in enumerate(OTHERS)}
    routes = {path: page("", text, ["/bees/0", "/bees/1"]) for path, text in (wanted | others).items()}
    links = "".join(f'<a href="{path}"><img src="/i.png"></a>' for path in routes)
    site = serve({**routes, "/": f"<!doctype html><body>{links}</body>"})

    webmine.crawl("focused", url=site.url, examples=tmp_path / "bees", cluster="no")

    assert set(stored(store, site)) == set(wanted)
    fetches = {row["url"].removeprefix(site.url): row for row in webmine.export("fetches")}
    assert all(
        fetches[path]["outcome"] == "off topic" and fetches[path]["relevance"] < 0.5 for path in others
    )
    assert 0 < fetches["/"]["hub"] <= 1
    assert fetches["/bees/0"]["pagerank"] > fetches["/bees/5"]["pagerank"] > fetches["/"]["pagerank"]


@pytest.mark.parametrize("way", ["keyword", "addresses"])
def test_a_search_or_addresses_give_both_examples_and_start(webmine, serve, store, way):
    site = serve(web(lambda path: ["/tea/100", "/law/100"]))
    urls = [f"{site.url}/tea/{number}" for number in range(8)]
    engine = serve({"/search": searx(lambda query: [*urls, f"{site.url}/law/1"])})
    given = {"keyword": "tea", "engine_url": engine.url} if way == "keyword" else {"examples": ",".join(urls)}
    webmine.crawl("focused", cluster="no", **given)
    assert "/tea/100" in stored(store, site)
    assert all(path.startswith("/tea") for path in stored(store, site))


@pytest.mark.parametrize(
    "content",
    [
        "http://a.example/1\nhttp://a.example/2?x=1,2\n",
        "\ufeffMy examples\r\n\r\nHTTP://A.example/1 \r\n\r\nhttp://a.example/2?x=1,2#top",
        "URL\tNote\nhttp://a.example/1\tgood\nhttp://a.example/2?x=1,2\tfine\n",
    ],
)
def test_a_list_of_addresses_as_people_save_it(tmp_path, content):
    (tmp_path / "urls.txt").write_bytes(content.encode())
    assert read_examples(str(tmp_path / "urls.txt")).urls == [
        "http://a.example/1",
        "http://a.example/2?x=1,2",
    ]


@pytest.mark.parametrize(("name", "content"), [("a.csv", "url,note\n"), ("a.urls", "")])
def test_a_list_without_addresses_is_not_taken_for_an_example(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="lists no address"):
        read_examples(str(tmp_path / name))


def test_a_list_may_leave_the_scheme_out_as_a_list_of_start_addresses_may(tmp_path):
    (tmp_path / "a.txt").write_text("www.a.example/1\nb.example\n")
    assert read_examples(str(tmp_path / "a.txt")).urls == ["https://www.a.example/1", "https://b.example/"]


def test_which_sub_folders_are_good():
    assert good_categories(["tea", "coffee", "not-drinks", "Other"], None) == ["tea", "coffee", ""]
    assert good_categories(["Good", "law"], None) == ["Good", ""]
    with pytest.raises(InputError, match="'tee', but the sub-folders of the examples are: tea, law"):
        good_categories(["tea", "law"], "tee")
