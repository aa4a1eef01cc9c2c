"""Which of Tesseract's languages a scan needs."""

from webmine.text.languages import ENGLISH, detect_language, stop_words
from webmine.text.tokens import tokenize

# Those in Latin letters that English cannot spell. The others are known by their script.
_NAMES = dict(
    pair.split("=")
    for pair in [
        "en=eng",
        "af=afr",
        "ca=cat",
        "cs=ces",
        "da=dan",
        "de=deu",
        "eo=epo",
        "es=spa",
        "et=est",
        "eu=eus",
        "fi=fin",
        "fr=fra",
        "ga=gle",
        "gl=glg",
        "hr=hrv",
        "hu=hun",
        "it=ita",
        "lt=lit",
        "lv=lav",
        "no=nor",
        "pl=pol",
        "pt=por",
        "ro=ron",
        "sk=slk",
        "sl=slv",
        "sv=swe",
        "tr=tur",
        "vi=vie",
        "ar=ara",
        "bg=bul",
        "fa=fas",
        "hi=hin",
        "mr=mar",
        "ru=rus",
        "uk=ukr",
        "ur=urd",
    ]
)
OF_SCRIPTS = {
    "Arabic": "ara",
    "Armenian": "hye",
    "Bengali": "ben",
    "Cyrillic": "rus",
    "Devanagari": "hin",
    "Fraktur": "frk",
    "Greek": "ell",
    "Gujarati": "guj",
    "Gurmukhi": "pan",
    "Han": "chi_sim",
    "Hangul": "kor",
    "Hebrew": "heb",
    "Hiragana": "jpn",
    "Japanese": "jpn",
    "Kannada": "kan",
    "Katakana": "jpn",
    "Korean": "kor",
    "Malayalam": "mal",
    "Tamil": "tam",
    "Telugu": "tel",
    "Thai": "tha",
}
_TELLING_WORDS = 4


def language_of(text: str) -> str | None:
    """Tesseract's name for the language of running text. A list of names or figures has none."""
    if (code := detect_language(text)) not in _NAMES:
        return None
    words = [word for word in tokenize(text) if len(word) > 1]
    own, english = (sum(map(stop_words(each).__contains__, words)) for each in (code, ENGLISH))
    return _NAMES[code] if own >= max(_TELLING_WORDS, english, 0.1 * len(words)) else None


def package_of(name: str) -> str:
    return f"tesseract-ocr-{name.replace('_', '-')}"
