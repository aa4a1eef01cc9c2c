import random

import pytest

from webmine.text.languages import detect_language, stop_words
from webmine.text.matching.density import measure_keyword
from webmine.text.subjectivity import subjectivity
from webmine.text.tokens import stem, tokenize

SENTENCES = {
    "en": "The tenants painted the old houses by the river last summer.",
    "de": "Die Mieter haben die alten Häuser am Fluss im letzten Sommer gestrichen.",
    "fr": "Les locataires ont repeint les vieilles maisons au bord de la rivière.",
    "tr": "Kiracılar geçen yaz nehir kenarındaki eski evleri boyadılar.",
    "ru": "Прошлым летом жильцы покрасили старые дома у реки.",
    "ar": "قام المستأجرون بطلاء المنازل القديمة بجانب النهر في الصيف الماضي.",
    "zh": "去年夏天租户粉刷了河边的老房子。",
    "ja": "去年の夏、借家人は川沿いの古い家を塗り直しました。",
    "th": "ผู้เช่าทาสีบ้านเก่าริมแม่น้ำเมื่อฤดูร้อนที่แล้ว",
}


@pytest.mark.parametrize("language", SENTENCES)
def test_a_sentence_is_enough(language):
    assert detect_language(SENTENCES[language]) == language
    assert detect_language(SENTENCES[language].upper() + "\n\x00\ud800") == language
    assert stop_words(language)


def test_most_of_a_long_text_decides():
    assert detect_language((SENTENCES["en"] + " ") * 10 + (SENTENCES["de"] + " ") * 200) == "de"


@pytest.mark.parametrize(
    "text", ["", "12 34", "Running shoes", "Pierre Dupont paintings", "Los Angeles houses"]
)
def test_a_few_words_are_not_taken_for_another_language(text):
    assert detect_language(text) in (None, "en")


@pytest.mark.parametrize(("english", "french", "language"), [(8, 12, "fr"), (12, 6, "en")])
def test_a_half_translated_page_is_in_the_language_of_most_of_it(english, french, language):
    for seed in range(5):
        sentences = [SENTENCES["en"]] * english + [SENTENCES["fr"]] * french
        assert detect_language(" ".join(random.Random(seed).sample(sentences, len(sentences)))) == language


def test_a_list_of_english_terms_is_not_taken_for_french():
    terms = "statute verdict judge plaintiff tribunal appeal witness barrister contract tenant decree jury"
    lists = [" ".join(random.Random(seed).choices(terms.split(), k=40)) for seed in range(100)]
    assert set(map(detect_language, lists)) <= {None, "en"}


def test_each_language_has_its_stemmer_or_none():
    assert stem(["häuser", "haus"], "de") == ["haus", "haus"]
    assert stem(["серверы", "servers"], "ru") == ["сервер", "server"]
    assert stem(["servers"], "zh") == stem(["servers"], None) == ["server"]
    assert stem(["danes", "dane", "dan"], "sl") == ["danes", "dane", "dan"]  # today, given, day


def test_stop_words_are_folded_and_hold_no_subjects():
    assert {"dass", "über"} <= stop_words("de")
    assert "recht" not in stop_words("de") and "война" not in stop_words("ru")
    assert stop_words("xx") == frozenset()


def test_density_leaves_out_the_stop_words_of_the_language():
    assert measure_keyword("die Häuser", tokenize(SENTENCES["de"]), "de").keyword_count == 1


def test_subjectivity_is_empty_without_a_lexicon():
    assert subjectivity(SENTENCES["de"]) is None
    assert subjectivity(SENTENCES["en"]) > 0
