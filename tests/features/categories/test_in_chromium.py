"""Counts and edits in Chromium. The tests share one store, and each has a collection of its own."""

from datetime import date

import pytest
from selenium.webdriver import Keys

from tests.features.categories.subjects import text, url
from tests.stored import add_pages
from tests.web.driving import serving
from tests.web.visiting import client_for
from webmine.features.categories import Recipe, cluster_collection, edits, require_taxonomy, reshaping
from webmine.pages.document import Document
from webmine.pages.filter.profile import Profile
from webmine.store.database import Collection, Store
from webmine.store.profiles import load_profile, save_profile

SUBJECTS = ("sport", "law", "food")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editing")
    with (
        Store(folder, f"sqlite:///{folder}/webmine.db") as store,
        serving(client_for(store).application) as app,
    ):
        yield store, app


class Desk:
    """A clustered collection of eight pages on each subject, and a person in front of it."""

    def __init__(self, store, app, user, name):
        self.store, self.app, self.user, self.name = store, app, user, name
        self.add(SUBJECTS, range(8))
        self.cluster(3)

    def add(self, subjects, numbers, words=""):
        pages = {
            url(subject, n): Document(
                f"{text(subject, n)}\n\n{text(subject, -n - 1)} {words}",
                f"{subject} {n}",
                date(2000 + n % 3, 5, 1),
                fields={"court": "Supreme", "desk": f"{subject} desk"},
            )
            for subject in subjects
            for n in numbers
        }
        add_pages(self.store, self.name, pages)

    def cluster(self, k, taxonomy=None, **recipe):
        return cluster_collection(
            Collection(self.store, self.name), Recipe(k=k, **recipe), taxonomy=taxonomy
        ).taxonomy

    def sizes(self, taxonomy=None):
        categories = require_taxonomy(Collection(self.store, self.name), taxonomy).categories
        return {category.name: category.passages or category.size for category in categories}

    def about(self, word):
        return next(
            c for c in require_taxonomy(Collection(self.store, self.name)).categories if word in c.terms
        )

    def open(self, path):
        self.user.open(f"{self.app}{path}{'&' if '?' in path else '?'}collection={self.name}")

    def use_menu(self, menu, button, **fields):
        self.user.unfold(menu)
        for name, value in fields.items():
            self.user.type(name, value)
        self.user.follow(button)

    def click(self, selector):
        self.user.follow(self.user.all(selector)[0])

    def said(self):
        return self.user.text(".notice[role]")


@pytest.fixture
def desk(served, user, request):
    yield Desk(*served, user, request.node.name)
    assert [said for said in user.complaints() if "400 (BAD REQUEST)" not in said] == []


def test_a_point_of_a_trend_opens_its_pages_with_the_mouse_or_the_keys(desk, user):
    desk.open("/trends?period=year")
    user.wait_for_charts()
    user.click_mark()
    assert user.text("#total") == "3 pages" and user.text("#narrowings") == "Without copies"

    desk.add(["law"], [9], "Smith, J.")
    desk.cluster(3)
    desk.add(["law"], [12], "Smith, J.")
    desk.open("/trends?taxonomy=topics")
    assert "Left out: 1 page not filed yet" in user.text()
    user.type("terms", '"Smith, J.", goal')
    user.follow("Show")
    assert [heading.text for heading in user.all(".series h3")] == ['"Smith, J."', "goal"]
    user.all(".numbers summary")[0].send_keys(Keys.ENTER)
    assert user.text(".numbers[open] .facts").endswith(": 2 of 11")
    with user.next_page():
        user.press(Keys.TAB, Keys.ENTER)
    assert user.text("#total") == "2 pages"


def test_names_stay_whole_in_the_correlations_on_a_phone(desk, user):
    fields = {"desk": "Justice Venkataramiah"}
    judgments = {url("law", n): Document(text("law", n), f"law {n}", fields=fields) for n in range(8)}
    add_pages(desk.store, desk.name, judgments)
    edits.rename_category(Collection(desk.store, desk.name), 1, "Unconstitutionality")
    desk.open("/correlations?against=desk")
    with user.on_a_phone_in_the_dark():
        assert user.broken_words() == []


def test_correlations_open_on_what_differs_and_their_filters_stay_in_a_search(desk, user):
    add_pages(desk.store, desk.name, {"https://shop.law.test/": text("law", 77)})
    desk.cluster(3)
    desk.open("/correlations")
    assert [option.text for option in user.all("[name=against] option")] == ["site", "year", "desk"]
    user.follow(user.driver.find_element("xpath", "//tr[td='law.test']//a"))
    assert user.text("#total") == "8 pages"
    user.follow(user.all("[role=search] button")[0])
    assert user.text("#total") == "8 pages"
    user.all("[name='is:site']")[0].click()
    user.follow(user.all("[role=search] button")[0])
    assert user.text("#total") == "9 pages"

    desk.open("/explore")
    user.type("value", "food desk" + Keys.ENTER)
    user.wait(lambda: user.text("#total") == "8 pages")


def test_a_stale_form_is_refused(desk, user):
    for send in (lambda: desk.use_menu("Rename", "Rename", name="Mine"), lambda: user.follow("Delete")):
        desk.cluster(3)
        desk.open("/categories/1")
        desk.cluster(2)
        before = desk.sizes()
        send()
        assert "has changed since that screen was loaded" in desk.said()
        assert user.text("h1") == "Categories" and desk.sizes() == before

    edits.rename_category(Collection(desk.store, desk.name), 1, "Meanwhile")
    desk.click("#undo")
    assert "What there is to undo has changed" in desk.said() and "Meanwhile" in desk.sizes()


def test_a_name_in_use_overwrites_nothing(desk, user):
    before = desk.sizes()
    desk.open("/categories")
    desk.use_menu("New taxonomy", "Cluster", name="Topics", k="2")
    assert "There is already a taxonomy 'topics'" in desk.said() and desk.sizes() == before
    assert user.all(".menu[open] [name=name]")[0].get_attribute("value") == "Topics"

    save_profile(desk.store, "calm", Profile(unlike=("casino",)))
    desk.click(".examples a")
    user.open(user.driver.current_url.replace("/page?", "/page/filtered?profile=&"))
    user.type("unlike", "goal")
    user.type("name", "calm")
    user.follow("Save and apply")
    assert "There is already a profile" in desk.said()
    assert load_profile(desk.store, "calm").unlike == ("casino",)


def test_one_ticked_passage_moves_alone(desk, user):
    first, second, _ = (category.name for category in desk.cluster(3, "parts", by="paragraph").categories)
    desk.open("/categories/1?taxonomy=parts")
    user.press("j", "x")
    user.choose("to", second)
    user.follow("Move")
    assert desk.said() == f"Moved 1 passage to {second!r}."
    assert (desk.sizes("parts")[first], desk.sizes("parts")[second]) == (15, 17)
    desk.click("#undo")
    assert user.text("h1") == first and user.text("#total") == "16 passages"


def test_classify_says_what_it_sets_aside_and_is_undone_where_it_stands(desk, user):
    food, law = desk.about("oven"), desk.about("verdict")
    reshaping.delete_category(Collection(desk.store, desk.name), food.number)
    desk.add(["food", "law"], [20, 21])
    desk.open("/classify")
    desk.click("main button.primary")
    assert desk.said().endswith(f"Set aside, for being like the deleted category {food.name!r}: 2 pages.")
    assert len(user.all(".entry")) == 4 and user.text(".entry").count("set aside") == 2

    assert user.text("#undo") == "Undo: Filed 4 new or changed pages."
    desk.click("#undo")
    assert user.text("h1") == "Classify" and "Waiting: 4 new" in user.text()
    desk.click("#redo")
    assert "Every page is filed" in user.text() and not user.all("#redo")

    edits.rename_category(Collection(desk.store, desk.name), law.number, "Courts")
    desk.open("/classify")
    assert "Courts 8" in user.text("#accuracy") and law.name not in user.text("#accuracy")
    user.follow("10 pages")
    assert user.text("h1") == "Set aside" and len(user.all(".entry")) == 10


def test_more_like_this_names_its_page_and_goes_on_past_the_closest(desk, user):
    add_pages(desk.store, desk.name, {f"row:{n}": f"A verdict on item{n}." for n in range(60)})
    desk.open(f"/explore?like={url('law', 0)}")
    assert "7 pages most like law 0" in user.text()
    user.follow("All 67, with weaker matches")
    assert user.text("#total") == "67 pages"
    desk.open("/explore?like=row:7")
    assert "most like A verdict on item7." in user.text()
