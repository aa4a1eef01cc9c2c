from tests.features.housekeeping.test_rereading import add_read, reread, stored
from tests.web.visiting import client_for, texts


def test_a_page_shows_what_was_left_out_of_its_text(store):
    add_read(store)
    client, address = client_for(store), f"/page?id={stored(store).id}"
    assert "Left out: 3 words" in texts(client.get(address).text, ".tabs a")
    assert (
        " · ".join(texts(client.get(f"{address}&view=left-out").text, ".entry")) == "more · Copyright apiary"
    )
    reread(store, "all")
    assert "Left out" not in client.get(address).text


def test_the_csv_button_asks_for_the_byte_order_mark(store):
    add_read(store)
    client = client_for(store)
    assert "/downloads/pages.csv?bom=1" in client.get("/downloads").text
    for query, start in [("?bom=1", b"\xef\xbb\xbfurl"), ("", b"url")]:
        with client.get(f"/downloads/pages.csv{query}") as response:
            assert response.data.startswith(start)
