import pytest

from webmine.engines import choose_engines
from webmine.errors import InputError


def choose(name=None, url=None, **settings):
    return choose_engines(name, url, lambda key: settings.get(key.removeprefix("WEBMINE_")))


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ({}, ["mwmbl", "wikipedia"]),
        ({"name": " Wikipedia", "BRAVE_KEY": "k"}, ["wikipedia"]),
        ({"ENGINE": "serper", "SERPER_KEY": "k", "BRAVE_KEY": "k"}, ["serper"]),
        ({"BRAVE_KEY": "k"}, ["brave"]),
        ({"SEARXNG_URL": "localhost", "BRAVE_KEY": "k"}, ["searxng"]),
        ({"url": "localhost:8888", "BRAVE_KEY": "k"}, ["searxng"]),
        ({"url": "http://localhost/cgi-bin/omega"}, ["opensearch"]),
        ({"ENGINE_URL": "http://localhost/?q={searchTerms}"}, ["opensearch"]),
    ],
)
def test_choice(arguments, names):
    assert [engine.name for engine in choose(**arguments)] == names


@pytest.mark.parametrize(
    ("name", "typed", "endpoint"),
    [
        ("searxng", "localhost:8888", "http://localhost:8888/search"),
        ("searxng", " https://a.test/searx/ ", "https://a.test/searx/search"),
        ("searxng", "a.test/search?language=de", "https://a.test/search?language=de"),
        ("mwmbl", "http://a.test/", "http://a.test/api/v2/search/"),
        ("mwmbl", "http://a.test/api/v2/search", "http://a.test/api/v2/search/"),
        ("wikipedia", "http://a.test/api.php", "http://a.test/api.php"),
    ],
)
def test_addresses_as_typed(name, typed, endpoint):
    assert choose(name, typed)[0].endpoint == endpoint


def test_a_key_does_not_go_to_another_engines_address():
    [engine] = choose("brave", ENGINE_URL="http://localhost:8888", BRAVE_KEY="k")
    assert engine.endpoint == engine.public_url


def test_only_the_public_service_sets_a_delay():
    assert [choose("wikipedia", url)[0].min_delay for url in (None, "de.wikipedia.org", "localhost")] == [
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"name": "bing"}, "searxng, mwmbl"),
        ({"name": "brave"}, "WEBMINE_BRAVE_KEY"),
        ({"BRAVE_KEY": "a\nb"}, "WEBMINE_BRAVE_KEY"),
        ({"name": "searxng"}, "engine_url"),
        ({"url": "ftp://a.test"}, "http or https"),
        ({"url": "localhost:port"}, "http or https"),
    ],
)
def test_mistakes(arguments, advice):
    with pytest.raises(InputError, match=advice):
        choose(**arguments)
