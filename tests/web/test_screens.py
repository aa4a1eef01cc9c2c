"""What holds for every screen that links lead to. A new screen needs no entry here."""

import re
from pprint import pformat
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver import Keys

from tests.web.driving import serving
from tests.web.hostile import EVIL
from tests.web.test_pages import STARTS, walk
from tests.web.visiting import client_for, texts
from webmine.errors import in_app
from webmine.outcomes import ADVICE

FOR_A_TERMINAL = re.compile(
    r"\bwebmine (?:crawl|cluster|export|find|import|reread|evaluate|filter|taxonomy|cases|changes)\b"
    r"|`webmine|scrapy |WEBMINE_| --[a-z]| -[as] \w+="
)
# A control that is shown, but that the Tab key passes by.
UNREACHABLE = """return [...document.querySelectorAll('a, button, input, select, textarea, summary, iframe')]
    .filter((one) => one.checkVisibility() && one.tabIndex < 0 && !one.closest('.chart'))
    .map((one) => one.outerHTML)"""
# A menu that opens off the screen, under the side bar, or away from its button.
MISPLACED_MENUS = """return [...document.querySelectorAll('main .menu')].filter((menu) => {
      menu.open = true;
      const [button, sheet] = [...menu.children].map((part) => part.getBoundingClientRect());
      const main = document.querySelector('main').getBoundingClientRect();
      menu.open = false;
      return sheet.left < main.left || sheet.right > main.right || sheet.top - button.bottom > 110;
    }).map((menu) => `the menu “${menu.textContent.trim().slice(0, 20)}” is misplaced`)"""


@pytest.fixture(scope="module")
def client(hostile_store):
    return client_for(hostile_store)


@pytest.fixture(scope="module")
def screens(client):
    """The address and HTML of one page for each view, and for each of its tabs."""
    found = {}
    for address, (endpoint, html) in walk(client, *STARTS, passing=("/downloads/", "/static/")).items():
        if 'class="side"' in html:
            parts = urlsplit(address)
            tab = (
                parts.path if endpoint == "starting.form" else parse_qs(parts.query).get("view", ["text"])[0]
            )
            found.setdefault((endpoint, tab), (address, html))
    return dict(found.values())


@pytest.fixture(scope="module")
def app(client):
    with serving(client.application) as address:
        yield address


def test_no_screen_gives_advice_for_a_terminal(screens):
    said = {address: FOR_A_TERMINAL.findall(texts(html, "main")[0]) for address, html in screens.items()}
    assert {address: words for address, words in said.items() if words} == {}
    assert [advice for advice in map(in_app, ADVICE.values()) if FOR_A_TERMINAL.search(advice)] == []


def test_every_screen_is_accessible_and_fits_a_phone(user, app, screens):
    faults = {}
    for address in screens:
        user.open(app + address)
        user.driver.execute_script(
            "document.querySelectorAll('details:not(.menu)').forEach(d => d.open = true)"
        )
        found = user.barriers() + user.driver.execute_script(UNREACHABLE)
        found += user.driver.execute_script(MISPLACED_MENUS)
        with user.on_a_phone_in_the_dark():
            found += user.barriers("color-contrast", "scrollable-region-focusable")
            # A chart takes its new size a moment later.
            user.driver.execute_script(
                "document.querySelectorAll('.chart').forEach((chart) => chart.remove())"
            )
            if (width := user.driver.execute_script("return document.documentElement.scrollWidth")) > 375:
                found.append(f"{width} pixels wide")
            found += user.broken_words() + user.driver.execute_script(MISPLACED_MENUS)
        if found:
            faults[urlsplit(address).path, address[-20:]] = found
    assert len(screens) > 20
    assert not faults, pformat(faults, width=200)
    assert user.complaints() == []


def test_keys_lead_through_a_search(user, app):
    user.open(f"{app}/explore")
    with user.next_page():
        user.press("/", "sport", Keys.ENTER)
    with user.next_page():
        user.press("j", "j", "k", Keys.ENTER)
    assert user.text("h1") == f"sport {EVIL}"

    user.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER, Keys.TAB)
    assert user.all(".side .menu[open] a:focus")
    user.press(Keys.ESCAPE)
    assert user.all(".side .menu:not([open]) summary:focus")
