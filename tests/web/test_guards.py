import pytest

from tests.stored import add_pages
from tests.web.visiting import FROM_OUR_PAGE, client_for
from webmine.errors import InputError
from webmine.features.explore.sets import list_sets
from webmine.store.database import Collection
from webmine.web.app import MAX_REQUEST_BYTES
from webmine.web.guards import GUESSES_A_MINUTE, Guard


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost", "LOCALHOST:8400", "127.0.0.1:8400", "[::1]:8400")],
        *[(host, 400) for host in ("evil.test", "localhost.evil.test", "127.0.0.1.evil.test", "192.0.2.1")],
        *[(host, 400) for host in ("evil.test@localhost", "[::1", "")],
    ],
)
def test_only_loopback_names_are_answered(store, host, status):
    assert client_for(store).get("/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "is_accepted"),
    [
        (FROM_OUR_PAGE, True),
        ({"Origin": "http://localhost"}, True),
        ({}, False),
        ({"Origin": "null"}, False),
        ({"Origin": "http://evil.test"}, False),
        ({"Origin": "http://localhost:9999", "Sec-Fetch-Site": "same-site"}, False),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "cross-site"}, False),
    ],
)
def test_only_our_own_pages_can_change_anything(store, headers, is_accepted):
    add_pages(store, "c", {"http://a.test/": "text"})
    response = client_for(store).post("/sets/save", data={"name": "all"}, headers=headers)
    assert (response.status_code, len(list_sets(Collection(store, "c")))) == (
        (303, 1) if is_accepted else (403, 0)
    )


@pytest.mark.parametrize("exposed", [{"host": "0.0.0.0"}, {"host": ""}, {"names": ("mine.test",)}])
def test_any_other_address_needs_a_password(exposed):
    with pytest.raises(InputError, match="WEBMINE_PASSWORD"):
        Guard(**exposed)


@pytest.mark.parametrize("path", ["/", "/static/app.js", "/downloads/pages.csv", "/nowhere"])
def test_the_password_covers_everything(store, path):
    add_pages(store, "c", {"http://a.test/": "text"})
    client = client_for(store, Guard("0.0.0.0", "sésame", ("mine.test",)))

    def status(password, host="mine.test"):
        with client.get(path, auth=password and ("anyone", password), headers={"Host": host}) as response:
            return response.status_code

    assert status(None) == status("wrong") == status(None, "localhost") == 401
    assert status("sésame") == status("sésame", "192.0.2.1:8400") == (404 if path == "/nowhere" else 200)
    assert status("sésame", "evil.test") == 400


def test_guessing_is_slowed_for_the_guesser_alone(store):
    client = client_for(store, Guard(password="right"))
    for guess in range(GUESSES_A_MINUTE):
        assert client.get("/", auth=("", str(guess))).status_code == 401
    assert client.get("/", auth=("", "right")).status_code == 429
    assert client.get("/", auth=("", "right"), environ_base={"REMOTE_ADDR": "127.0.0.2"}).status_code == 200


def test_a_huge_form_is_refused(store):
    add_pages(store, "c", {"http://a.test/": "text"})
    form = {"name": "x" * MAX_REQUEST_BYTES}
    assert client_for(store).post("/sets/save", data=form, headers=FROM_OUR_PAGE).status_code == 413


@pytest.mark.parametrize("name", ["report.py", "..%2Fapp.py", "../app.py"])
def test_only_listed_assets_are_served(store, name):
    assert client_for(store).get(f"/static/{name}").status_code == 404


def test_serve_names_a_port_that_is_taken(webmine, serve):
    done = webmine.run("serve", "--port", serve({}).server_port, check=False)
    assert done.returncode == 1 and "Try another --port" in done.stderr
