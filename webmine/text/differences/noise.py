"""What changes on a page by itself: ages, time stamps, counters and tokens.

Missing a true change is worse than reporting a false one. So a stamp, a counter or a token is left out only
where it stands alone, never inside a sentence.
"""

import re

_LONGEST = 400  # characters; a longer sentence is prose
_BYLINE_WORDS = 8
_SEPARATOR = re.compile(r"\s*[|·•]\s*|\s[-–—/]\s|,\s(?!\d{4}\b|\d\d?:)|[()\[\]]")

_EDITED = (
    "updated?|modified|edited|posted|refreshed|aktualisiert|geändert|mise? à jour|modifiée?|actualizad[oa]"
    "|atualizad[oa]|aggiornat[oa]|bijgewerkt|обновлено"
)
# These are common in prose too.
_MADE = (
    "published|revised|reviewed|changed|generated|rendered|built|cached|checked|retrieved|accessed|synced"
    "|publiée?|publicad[oa]|veröffentlicht|опубликовано"
)
_THIS_PAGE = r"(?:(?:this )?(?:page|site|article|post|story) (?:was )?)?"
_TELLS_AN_AGE = re.compile(
    rf"\b(?:{_EDITED}|commented|replied|last (?:{_MADE}|seen|active))\b|更新|अपडेट"
    rf"|^{_THIS_PAGE}(?:{_MADE}|asked|answered|submitted|uploaded|added|created|joined|active)\b",
    re.I,
)

_COUNT = (
    r"(?:(?:about|around|over|almost|nearly|less than|more than) )?"
    r"(?:\d\d?\d?|a few|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|several)"
)
_CLOCK_UNIT = r"(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|moments?|[smh])"
_UNIT = rf"(?:{_CLOCK_UNIT}|days?|weeks?|wks?|months?|mos?|[dw])"
_SPAN = rf"(?:{_COUNT} ?{_UNIT}|(?!\d{{3}}){_COUNT} ?(?:years?|yrs?|y))(?:\.|\(s\))?"
_FOREIGN_SPAN = (
    r"(?:\d\d?|eine[mr]|un[aeo]?|uma?|een|quelques) (?:sekund|se[cg][ou]nd|minu|stunde|heure|h?or[ae]|uur"
    r"|tag|jour|d[íi]a|giorn|dag|woche|sema|settiman|we[ek]|monat|mois|m[eê]s|maand|jahr|an|año|jaar)"
    r"[a-zé]{0,5}"
)
_TIME = (
    r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?"
    r"(?: ?(?:z|utc|gmt|[a-z]{1,2}[sd]t|cet)\b)?(?: ?[+-]\d\d:?\d\d)?"
)
_AGE = re.compile(
    rf"(?<![\d,.])\b(?:(?P<span>{_SPAN}(?:(?:,| and)? {_SPAN}){{0,2}} ago|(?:moments|seconds) ago|just now"
    rf"|(?:vor|il y a|hace|há) {_FOREIGN_SPAN}|{_FOREIGN_SPAN} (?:fa|geleden|atrás)"
    r"|\d\d? (?:секунд|минут|час|дн|день|недел|месяц|год|лет)\w{0,2} назад)"
    rf"|(?P<day>(?:earlier )?(?:today|yesterday)(?:(?: at|,)? {_TIME})?|last (?:week|month|year)"
    r"|heute|gestern|aujourd['’]hui|hoy|ayer|hoje|ontem|oggi|ieri|сегодня|вчера))(?!\w)"
    r"|(?<!\d)\d\d? ?(?:秒|分[钟鐘]?|小[时時]|時間|天|日|周|週間|[个個ヶか]月)前|(?<!\d)\d\d? \S{3,6} पहले",
    re.I,
)
_CLOCK_AGE = re.compile(rf"{_COUNT} ?{_CLOCK_UNIT} ago", re.I)

_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\b"
_MOMENT = rf"(?=.*\d)(?>{_TIME}|\d{{1,4}}(?:st|nd|rd|th|t)?|{_NAME}|at|on|of|[ ,./()-]){{1,24}}"
_NUMBER = r"\d[\d,. ]{0,14}(?:[km]\b)?\+?"
_COUNTED = r"(?:(?:page ?)?views?|visit(?:or)?s?|hits|reads|likes?|shares|comments?|downloads|followers)"
_LABEL = re.compile(rf"{_THIS_PAGE}(?:last )?(?:{_EDITED}|{_MADE})(?: on| at| in)?:?", re.I)
_STAMPS = (
    rf"{_LABEL.pattern}(?: ?{_MOMENT}| [\d.]+ ?(?:ms|s|secs?|(?:milli)?seconds))",
    rf"(?:(?:server|current|local) (?:time|date)|today is|it is now):? {_MOMENT}",
)
_COUNTERS = (
    rf"{_NUMBER} ?{_COUNTED}(?: today| so far| since .{{4,20}})?",
    rf"(?:total |unique |page )?(?:{_COUNTED}|(?:users )?online(?: now)?)(?: count(?:er)?| today| so far)?"
    rf"(?: number| no\.)?:? ?#?{_NUMBER}",
    rf"you are (?:our |the )?(?:visitor (?:number |no\. ?|#)?{_NUMBER}|{_NUMBER}(?:st|nd|rd|th) visitor)",
    rf"(?:this (?:page|article|post) (?:has been|was) )?(?:viewed|read|visited|accessed):? {_NUMBER} ?times",
    rf"{_NUMBER} ?(?:users?|people|guests?|readers?) (?:are )?(?:online|viewing(?: this)?)"
    r"(?: right)?(?: now)?",
)
_TOKEN = (
    r"(?:(?:csrf|xsrf|session|request|trace|ray|correlation)[ _-]?(?:id|token)|csrf|token|nonce|session)"
    r"[:= ] ?(?=\S*\d)(?![\d/-]{0,10}$)[\w+/=.-]{8,}"
)
_ALONE = re.compile("|".join([*_STAMPS, *_COUNTERS, _TOKEN]), re.I)


def without_noise(sentence: str) -> str:
    """Return what must differ for a sentence to have changed. It is empty if the whole is noise.

    >>> without_noise("By Ada · Updated 2 days ago · 1,204 views")
    'By Ada'
    >>> without_noise("The dam was built 30 years ago.")
    'The dam was built 30 years ago.'
    """
    if len(sentence) > _LONGEST:
        return sentence
    if _is_noise(sentence):
        return ""
    parts = _SEPARATOR.split(sentence.replace("(s)", "s"))
    kept = [_without_ages(part, is_whole=len(parts) == 1) for part in parts]
    # Between a sentence's commas, "4,000 visitors" is a fact.
    is_prose = sentence.endswith(".") and ", " in sentence
    kept = ["" if _is_noise(part) and not is_prose else part for part in kept]
    return sentence if kept == parts else " ".join(" ".join(kept).split()).strip(" .")


def _is_noise(part: str) -> bool:
    return bool(_ALONE.fullmatch(part.strip(" .!:")))


def _without_ages(part: str, is_whole: bool) -> str:
    def replace(age: re.Match[str]) -> str:
        before, after = part[: age.start()].split(), part[age.end() :].split()
        rest = [word for word in (*before, *after) if word != "."]
        near = ["…"] * (len(before) > 5) + before[-5:] + after[:1]
        if _TELLS_AN_AGE.search(" ".join(near)):
            return ""
        if age["day"]:  # "Closed today" is news
            return "" if not rest and not is_whole else age[0]
        is_byline = len(rest) <= _BYLINE_WORDS and not part.endswith((".", "!", "?"))
        return "" if is_byline or not rest or _CLOCK_AGE.fullmatch(age[0]) else age[0]

    rest = _AGE.sub(replace, part)
    return "" if rest != part and _LABEL.fullmatch(rest.strip(" .")) else rest
