"""The workbench and the report as a person uses them."""

import pandas as pd
from selenium.webdriver import Keys

from tests.features.categories.subjects import text
from tests.features.jobs.running import finish
from tests.servers import page
from tests.web.driving import serving, workbench
from tests.web.hostile import COLLECTION, SOURCE
from tests.web.visiting import client_for
from webmine.features.explore.sets import list_sets
from webmine.features.report.report import write_report
from webmine.features.transfer.importing import import_paths
from webmine.store.database import Collection

SUBJECTS = ("sport", "law", "food", "space")


def publish(routes, subject, months):
    for month in months:
        number = len(routes)
        dated = f'<meta property="article:published_time" content="2021-{month:02}-15">'
        routes[f"/{subject}/{number}"] = page(f"On {subject} {number}", text(subject, number, 80), head=dated)
    routes["/"] = page(
        "Index", "", [path for path in routes if path != "/"], '<meta name="robots" content="noindex">'
    )


def use_menu(user, menu, button, **fields):
    user.unfold(menu)
    for name, value in fields.items():
        user.type(name, value)
    user.follow(button)


def category_names(user):
    user.follow("Categories")
    return [link.text for link in user.all(".category h3 a")]


def open_category_of(user, subject):
    user.follow("Search")
    user.type("q", subject)
    with user.next_page():
        user.press(Keys.ENTER)
    user.follow(user.all("a.dot")[0])
    return user.text("h1")


def test_a_researchers_afternoon(user, webmine, store, serve, downloads, held_jobs):
    site = serve(routes := {})
    for subject in SUBJECTS:
        publish(routes, subject, range(1, 13))
    webmine.crawl("site", url=f"{site.url}/", collection="news", k=4)

    with serving(application := client_for(store).application) as app:
        user.open(app)
        user.follow("news")
        user.type("q", "verdict OR tribunal")
        user.follow(user.all("[role=search] button")[0])
        assert user.text("#total") == "12 pages"
        assert {mark.text for mark in user.all("mark")} == {"verdict", "tribunal"}
        use_menu(user, "Save as a set", "Save", name="Courts")
        assert "Saved 12 pages as the set 'Courts'" in user.text()

        food = open_category_of(user, "food")
        open_category_of(user, "space")
        use_menu(user, "Rename", "Rename", name="Astronomy")
        open_category_of(user, "sport")
        use_menu(user, "Rename", "Rename", name="Leisure")
        user.unfold("Merge")
        user.choose("other", food)
        user.follow("Merge")
        assert user.text("h1") == "Leisure" and "24 pages" in user.text(".category")

        user.press("j", "x", "j", "x")
        user.choose("to", "Astronomy")
        user.follow("Move")
        assert "22 pages" in user.text(".category")
        user.follow(user.all("#undo")[0])
        assert len(category_names(user)) == 3
        user.follow("Leisure")
        assert "24 pages" in user.text(".category")

        publish(routes, "space", [7] * 30)
        webmine.crawl("site", url=f"{site.url}/", collection="news", cluster="no")
        user.follow("Runs")
        assert "48 ok" in user.text()
        user.follow("Classify")
        assert "Waiting: 30 new or changed pages" in user.text()
        user.follow(user.all("main button.primary")[0])
        assert "Every page is filed" in user.text() and "Astronomy 12 100% 100%" in user.text("#accuracy")

        user.follow("Trends")
        user.wait_for_charts()
        assert user.text(".spike").startswith("▲ 2021-07 31 pages")
        user.follow("31 pages")
        assert user.text("#total") == "31 pages"

        assert {"Astronomy", "Leisure"} < set(category_names(user))
        user.wait_for_charts()
        user.click_mark()
        assert user.text("h1").startswith("On ")

        user.follow("Downloads")
        user.all("[aria-label='pages as Excel']")[0].click()
        user.wait((downloads / "news-pages.xlsx").exists)
        sizes = pd.read_excel(downloads / "news-pages.xlsx").category.value_counts()
        assert (sizes["Astronomy"], sizes["Leisure"], sizes.sum()) == (42, 24, 78)

        user.follow("webmine")
        user.type("keyword", "comet")
        user.choose("engine", "news")
        user.type("results", "6")
        user.follow("Search and read")
        assert user.text("#progress h2") == "Starting…"
        finish(application)
        user.wait(lambda: user.text("h1") == "comet")
        assert user.text(".notice[role]") == "The search has finished."
        assert len(user.all(".tier li")) == 6 and "min to read" in user.text(".tier.high")
    assert user.complaints() == []


def test_other_sites_are_neither_loaded_nor_obeyed(user, webmine, store, serve, tmp_path):
    other = serve(routes := {})
    (tmp_path / "page.html").write_text(SOURCE.format(other=other.url))
    import_paths(Collection(store, "saved"), [tmp_path / "page.html"])

    def framed_text():
        user.driver.switch_to.frame(user.all("iframe")[0])
        shown = user.wait(lambda: user.text("body"))
        user.driver.switch_to.default_content()
        return shown

    with workbench(webmine) as app:
        user.open(f"{app}page?id=1")
        user.follow("As fetched")
        assert "penalty" in (shown := framed_text()) and "casino" in shown and "ran" not in shown
        user.follow("Filtered")
        user.type("unlike", "casino")
        user.follow("Save and apply")
        assert "penalty" in (shown := framed_text()) and "casino" not in shown and "segment blocked" in shown
        assert other.log == []

        routes["/"] = (
            f'<form method=post action="{app}sets/save"><button name=name value=x>Win</button></form>'
        )
        user.open(other.url)
        user.follow("Win")
        assert "only from the workbench's own pages" in user.text("body") and not list_sets(
            Collection(store, "saved")
        )


def test_the_report_draws_its_charts_from_one_file(user, hostile_store, tmp_path):
    user.open(write_report(Collection(hostile_store, COLLECTION), tmp_path / "report.html").as_uri())
    user.wait(lambda: len(user.all(".chart.drawn")) == 4)
    assert user.all("evil") == [] and user.complaints() == []
