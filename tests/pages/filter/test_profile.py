import pickle
import random

import pytest

from webmine.errors import InputError
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.profile_file import format_profile, parse_profile, read_profile
from webmine.pages.typed_files import MAX_BYTES
from webmine.store.profiles import list_profiles, load_profile, save_profile
from webmine.text.matching.terms import TermFinder

CLASS = Profile(("lava", "plate tectonics"), ("casino", "online poker"), threshold=-1, strict=True)
TYPED = "like: lava, plate tectonics\nunlike: casino, online poker\nthreshold: -1\nstrict: yes\n"


@pytest.mark.parametrize(
    ("term", "text", "is_found"),
    [
        ("games", "A Game of chess", True),
        ("sex", "Sussex and Essex", False),
        ("gamble", "GAMBLING’s cost", True),
        ("casino", "ｃａｓｉｎｏ", True),
        ("casino", "ca\u00adsino", True),
        ("online poker", "online-poker", True),
        ("online poker", "poker online", False),
        ("игра", "Азартные ИГРЫ", True),
        ("赌场", "欢迎来到赌场玩", True),
        ("赌场", "赌气的市场", False),
        ("C++", "Learn C first", False),
    ],
)
def test_terms_match_by_whole_word_and_stem(term, text, is_found):
    assert TermFinder([term]).found_in(text) == ({term} if is_found else set())


@pytest.mark.parametrize(
    "name", ["/big_casino.png", "bigCasino", "casino777", "?to=x%252Fcasino", "c%61sino"]
)
def test_words_in_addresses(name):
    assert TermFinder(["casino"]).found_in_name(name) == {"casino"}


@pytest.mark.parametrize(
    "text",
    [
        TYPED,
        f"---\n{TYPED}",
        format_profile(CLASS),
        TYPED.replace(",", ";").replace("\n", "\r\n\r\n").replace("like:", "LIKE ="),
        "# Year 7\nLikes\n- lava\n- plate tectonics\nUn-like track:\n• casino\n“online poker”\n"
        "Threshold = −1\nstrict = On",
        "like;lava;plate tectonics\n;;\nunlike;casino;online poker\nthreshold;-1;\nstrict;TRUE;",
        '{"like": ["lava", "plate tectonics"], "unlike": "casino, online poker",'
        '"threshold": -1, "strict": true}',
        "[like]\nlava\nplate tectonics\n[unlike]\ncasino\nonline poker\nthreshold = -1\nstrict = 1",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_as_people_type_and_save_it(tmp_path, text, encoding):
    (tmp_path / "p").write_bytes(text.encode(encoding))
    assert read_profile(tmp_path / "p") == CLASS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "at least one word"),
        (b"casino\npoker", "Line 1, 'casino', needs `like:` or `unlike:`"),
        (b"casino\npoker\nlike: lava", "Line 1, 'casino', needs `like:` or `unlike:`"),
        (b"unlike: casino\ntreshold: 1", "Did you mean threshold?"),
        (b"unlike: casino\nthreshold: high", "whole number, not 'high'"),
        (b"unlike: casino\nthreshold 1", "needs a colon"),
        (b"like: lava; unlike: casino", "two keys"),
        (b"like,unlike\nlava,casino", "Line 1"),
        (b"unlike: casino\nstrict: very", "yes or no"),
        (b"like: games\nunlike: Game", "both liked and unliked"),
        (b"unlike: casino, ???", "no word in it"),
        (b"unlike = [['casino']]", "list of terms"),
        (b'{"unlike": ["casino"', "not valid JSON"),
        (b"PK\x03\x04\x00\x00", "not UTF-8"),
        (b"unlike: " + b"x" * 201, "at most 200 characters"),
        pytest.param(b" " * (MAX_BYTES + 1), "larger than 1 MiB", id="large"),
    ],
)
def test_a_wrong_profile_names_the_cause(tmp_path, data, message):
    (tmp_path / "p").write_bytes(data)
    with pytest.raises(InputError) as error:
        read_profile(tmp_path / "p")
    assert message in str(error.value)


def test_any_profile_survives_saving_and_any_text_is_read_or_refused():
    rng = random.Random(0)
    pieces = [
        "like",
        "unlike",
        "strict",
        ":",
        "=",
        "[",
        "]",
        '"',
        "\n",
        "#",
        "\\",
        " ",
        "é",
        "赌",
        "{",
        "\x7f",
    ]
    read = 0
    for _ in range(2000):
        try:
            profile = parse_profile("unlike: " * rng.randrange(2) + "".join(rng.choices(pieces, k=6)))
        except InputError:
            continue
        read += 1
        assert parse_profile(format_profile(profile)) == profile
    assert read > 200


def test_use_changes_neither_the_identity_of_a_profile_nor_what_workers_are_sent():
    profile = parse_profile(TYPED)
    sent = pickle.dumps(profile)
    assert profile.weigh(profile.terms.found_in("lava, casinos and online poker")).value == -1
    assert (repr(profile), pickle.dumps(profile), pickle.loads(sent)) == (repr(CLASS), sent, CLASS)


def test_named_profiles(store):
    save_profile(store, "Year 7", CLASS)
    assert (list_profiles(store), load_profile(store, "Year 7")) == (["Year 7"], CLASS)
    with pytest.raises(InputError, match="The saved ones are: Year 7"):
        load_profile(store, "Year 8")
    with pytest.raises(InputError, match="letters, digits"):
        save_profile(store, "../outside", CLASS)
