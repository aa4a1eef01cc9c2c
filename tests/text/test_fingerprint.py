import random
import zlib

from webmine.text.fingerprint import near_duplicates, signature

VOCABULARY = [f"w{number}" for number in range(300)]


def text(seed, words=400):
    return random.Random(seed).choices(VOCABULARY, k=words)


def copies(*texts):
    return near_duplicates([signature(tokens) for tokens in texts])


def test_lightly_edited_copies_point_to_the_first():
    for seed in range(1, 30):
        edited = ["mirrored", "from", "elsewhere", *text(seed)[:-5]]
        edited[100] = edited[200] = "changed"
        assert copies(text(0), text(seed), edited, text(seed)) == {2: 1, 3: 1}


def test_a_shared_template_is_not_a_copy_and_hides_none():
    pages = [text(0, 300) + text(seed, 100) for seed in range(1, 400)]
    assert copies(*pages, pages[350]) == {399: 350}


def test_a_passage_is_not_a_copy_of_its_repetition():
    assert copies(text(1), text(1) * 3) == {}


def test_short_and_empty_texts():
    assert copies() == {}
    assert copies([], [], ["a"], ["b"], ["a"], ["a", "b"], ["b", "a"]) == {4: 2}


def test_stored_signatures_stay_valid():
    assert zlib.crc32(signature(["memory", "management", "in", "内", "存"])) == 567622187
