import pytest

from webmine.pages.html import read_html
from webmine.pages.markup.script_shell import is_placeholder, stands_alone

SCRIPT = "<script src=site.js></script>"
SENTENCE = "<p>The library is closed on Monday for the holiday.</p>"


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        ("<p>Welcome</p><ul id=list></ul>", True),
        ("<p>You need to enable JavaScript to run this app.</p>", True),
        (f"{SENTENCE}<div id=app></div>", True),
        (f"{SENTENCE}<main></main>", True),
        (f"{SENTENCE}<div id=weather></div>", False),
        (f"{SENTENCE}<div id=fb-root></div><cookie-banner></cookie-banner>", False),
        ("<p>Find us here</p><div id=map></div>", False),
        ("<p>JavaScript is a language of the web.</p>", False),
        ("<p>Loading and unloading is allowed until ten.</p>", False),
    ],
)
def test_a_short_page_is_a_shell_only_if_it_awaits_its_text(body, is_shell):
    assert read_html(body + SCRIPT).is_script_shell is is_shell


@pytest.mark.parametrize(
    "text",
    ["Loading", "Shop\nLoading the list of our products...", "This site requires JavaScript to work well."],
)
def test_a_placeholder_does_not_stand_alone(text):
    assert is_placeholder(text)
    assert not stands_alone(text)


@pytest.mark.parametrize("text", ["This text was written by JavaScript.", "图书馆星期一闭馆。"])
def test_a_sentence_stands_alone(text):
    assert stands_alone(text)
