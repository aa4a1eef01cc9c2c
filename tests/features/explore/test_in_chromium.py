"""Reading a stored page in a browser: its text, its records, its filter and its downloads."""

import io
import json
import random

import pandas as pd
import pytest
from selectolax.lexbor import LexborHTMLParser
from selenium.webdriver import Keys

from tests.features.categories.subjects import text
from tests.web.driving import serving
from tests.web.visiting import client_for, texts
from webmine.features.categories import Recipe, cluster_collection
from webmine.features.explore.prose import lay_out, matches_in
from webmine.features.report.report import render_report
from webmine.features.transfer.importing import import_paths
from webmine.pages.document import Document, Record
from webmine.pages.filter.profile import Profile
from webmine.pages.reading import read_page
from webmine.store.database import Collection, Store
from webmine.store.pages import save_pages
from webmine.store.prepared import prepare_page
from webmine.store.profiles import delete_profile, list_profiles, load_profile, save_profile
from webmine.text.matching.query import Phrase

CODE = "def tide(hour):\n    if hour:\n\n        return 'high'"
FILLER = [text("law", number, 60) for number in range(40)]
MANUAL = (
    f"<title>Tides</title><main><h1>Tides</h1><p>{FILLER[0]}</p><h2>In code</h2><pre>{CODE}</pre>"
    f"<h2>More</h2>{''.join(f'<p>{paragraph}</p>' for paragraph in FILLER)}<p>Try our casino.</p></main>"
)
JUDGMENT, TIDES, SHOP = (f"/page?collection=library&id={number}" for number in (1, 2, 3))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    paragraphs = [f"{filler} {'Bail was refused.' * (n % 15 == 9)}" for n, filler in enumerate(FILLER)]
    judgment = Document("\n\n".join(paragraphs), "Ram v. State", fields={"bench": ["Chandrachud, Y.V."]})
    lamps = [
        {"title": f"Lamp {n}", "link": f"http://shop.test/{n}", "price": f"£{n}", "button": "Buy"}
        for n in range(5)
    ]
    records = [Record("", 0, fields) for fields in lamps] + [Record("", 1, {"town": "Leeds"})]
    (folder / "tides.html").write_text(MANUAL)
    rows = [f"Of {topic} {n}\n{text(topic, n)}" for topic in ("sport", "food") for n in range(4)]
    (folder / "rows.jsonl").write_text("".join(json.dumps({"text": row}) + "\n" for row in rows))
    with Store(folder, f"sqlite:///{folder}/webmine.db") as store:
        with store.write() as connection:
            save_pages(connection, "library", [prepare_page(judgment, "http://court.test/1")])
        import_paths(Collection(store, "library"), [folder / "tides.html"])
        with store.write() as connection:
            shop = prepare_page(Document("Lamps", "Shop", records=records), "http://shop.test/")
            save_pages(connection, "library", [shop])
        import_paths(Collection(store, "rows"), [folder / "rows.jsonl"])
        cluster_collection(Collection(store, "rows"), Recipe(k=2))
        yield store


@pytest.fixture(scope="module")
def app(library):
    with serving(client_for(library).application) as address:
        yield address


def is_in_view(user, selector):
    return user.driver.execute_script(
        "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
        "return box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth",
        selector,
    )


def test_a_page_without_a_title_goes_by_its_first_line(user, app, library):
    user.open(f"{app}/categories?collection=rows")
    user.wait_for_charts()
    labels = user.driver.execute_script("return document.querySelector('.chart').data.flatMap(d => d.text)")
    assert "Of sport 0" in labels and user.text(".examples").startswith("Of ")
    user.follow(user.all(".category h3 a")[0])
    assert user.text(".entry .title").startswith("Of ")
    user.follow(user.all(".entry .title")[0])
    assert user.text("h1").startswith("Of ") and "row:" not in user.text()

    client = client_for(library)
    for address in ("/explore?", "/recommend?q=Of+sport&"):
        assert "Of sport 0" in texts(client.get(f"{address}collection=rows").text, ".entry .title")
    assert texts(render_report(Collection(library, "rows")), ".examples li")[0].startswith("Of ")


def test_a_long_judgment_has_fields_on_top_jumps_and_a_way_back(user, app):
    results = f"{app}/explore?collection=library&q=bail&order=newest"
    user.open(results)
    with user.on_a_phone_in_the_dark():
        user.follow("Ram v. State")
        assert "Chandrachud" in user.text(".properties") and is_in_view(user, ".properties")
    assert user.text("#finder strong") == "3 matches" and not is_in_view(user, "#match-1")
    for key, number in [("n", 1), ("n", 2), ("p", 1), ("p", 3)]:
        user.press(key)
        user.wait(lambda: user.text("#finder strong") == f"{number} of 3")  # noqa: B023
        assert is_in_view(user, f"#match-{number}") and is_in_view(user, "#finder")
    user.unfold("Matches")  # as the page was opened on a phone, it is folded
    user.all("#matches a")[1].click()
    user.wait(lambda: is_in_view(user, "#match-2"))

    user.follow("Filtered")
    user.follow("← Back to the results")
    assert user.driver.current_url.startswith(results) and user.text(":focus") == "Ram v. State"


@pytest.mark.parametrize("back", ["//other.test/", "http://other.test/", "/\\other.test", "javascript:x"])
def test_the_way_back_never_leaves_the_app(library, back):
    assert texts(client_for(library).get(f"{JUDGMENT}&back={back}").text, "#back") == []


def test_clean_text_keeps_headings_and_the_indentation_of_code(user, app):
    user.open(app + TIDES)
    assert user.driver.execute_script("return document.querySelector('.prose pre').innerText") == CODE
    assert [link.text for link in user.all("#contents a")][-2:] == ["In code", "More"]


@pytest.mark.parametrize("seed", range(30))
def test_laying_out_a_text_keeps_each_word_once_and_marks_each_match(seed):
    draw = random.Random(seed)
    parts = ["bail ", "word ", "word. ", "\n", "\n\n", "\n    ", "\t", "\n```\n", "long " * 40]
    whole = "".join(draw.choices(parts, k=120))
    outline = read_page(f"<pre>{whole[:200]}</pre>").outline if seed % 2 else []
    blocks = lay_out(whole, [], outline, [Phrase(("bail",))], "en", draw.randint(0, 3))
    cells = ["".join(piece.text for piece in cell) for b in blocks for row in b.rows for cell in row]
    assert " ".join(cells).split() == whole.split()
    assert [match for _, match, _ in matches_in(blocks)] == ["bail"] * whole.count("bail")


def test_a_table_of_records_is_readable_and_can_be_downloaded(library):
    client = client_for(library)
    html = client.get(f"{SHOP}&view=records").text
    page = LexborHTMLParser(html)
    assert texts(html, "[aria-label='Table 1'] th") == ["title", "price"] and "In every row: Buy" in html
    assert page.css(".records td a")[2].attrs["href"] == "http://shop.test/2"
    with client.get(page.css_first("[aria-label='Table 1 as CSV']").attrs["href"]) as file:
        assert 'filename="Shop 1.csv"' in file.headers["Content-Disposition"]
        table = pd.read_csv(io.BytesIO(file.data))
    assert list(table.title) == [f"Lamp {n}" for n in range(5)] and "town" not in table


def test_only_downloads_with_rows_are_offered_and_a_report_has_its_collections_name(library):
    html = client_for(library).get("/downloads?collection=rows").text
    assert (
        texts(html, ".entry h3") == ["Pages", "Passages"]
        and "no results, records" in texts(html, "#empty")[0]
    )
    with client_for(library).get(LexborHTMLParser(html).css_first("a[download]").attrs["href"]) as report:
        assert "rows-report.html" in report.headers["Content-Disposition"]


def test_a_profile_is_remembered_takes_any_threshold_and_can_be_deleted(user, app, library):
    for name, threshold in [("all", "0"), ("none", "1000000")]:
        user.open(f"{app}/page/filtered?collection=library&id=2&profile=")
        for field, value in {"unlike": "casino", "threshold": threshold, "name": name}.items():
            user.type(field, value)
        user.follow("Save and apply")
    assert load_profile(library, "none").threshold == 1_000_000

    user.open(app + JUDGMENT)
    user.follow("Filtered")
    assert user.text("#blocked") == "Blocked: 40 of 40 segments."
    with user.on_a_phone_in_the_dark():
        user.unfold("Profile: none")
        button, sheet = (user.all(f"main .menu {part}")[0].rect for part in ("summary", ".sheet"))
        assert 0 <= sheet["y"] - button["y"] - button["height"] < 20 and sheet["x"] + sheet["width"] <= 375
        user.press(Keys.ESCAPE)
    with user.next_page():
        user.all("button.danger")[0].click()
        user.driver.switch_to.alert.accept()
    assert list_profiles(library) == ["all"] and "Profile: all" in user.text()

    user.type("threshold", "9" * 19)
    user.follow("Save and apply")
    assert "at most 18 digits" in user.text(".notice") and load_profile(library, "all").threshold == 0
    user.complaints()  # of the refusal's status


@pytest.mark.parametrize("view", ["/page?view=original&", "/page/filtered?profile=frames&"])
def test_a_frame_scrolls_by_keyboard(user, app, library, view):
    save_profile(library, "frames", Profile(unlike=("casino",)))
    user.open(f"{app}{view}collection=library&id=2")
    user.driver.execute_script("arguments[0].focus()", user.all(".tabs a")[-1])
    user.press(Keys.TAB)
    user.driver.switch_to.frame(user.all("iframe")[0])
    user.wait(lambda: user.all("body:focus-visible"))
    user.press(Keys.END)
    user.wait(lambda: user.driver.execute_script("return scrollY") > 0)
    user.driver.switch_to.default_content()
    delete_profile(library, "frames")
