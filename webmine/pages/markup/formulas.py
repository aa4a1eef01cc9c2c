"""Write each formula once, as a line of text, however many forms of it the page holds."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webmine.pages.markup.dom import Dom

_SIGNS = ("math", "atex", "MathJax")  # in a class
_WRAPPERS = ".mwe-math-element, .katex, mjx-container, .MathJax, .MathJax_CHTML, .MathJax_SVG"
_SOURCES = "script[type^='math/']"
_PICTURES = "img.math, img.latex, img.tex, .math > img, .math > p > img"
_FORMULAS = f"math, {_WRAPPERS}, {_SOURCES}, {_PICTURES}"
_TEX_STYLE = re.compile(r"\{\\(?:display|text|script)style\b(.*)\}", re.DOTALL)
_INVISIBLE = re.compile("[\u200b\u2061-\u2064]")
_ONE_TERM = re.compile(r"[-−+]?[\w.]+|\W|\([^()]*\)")
_UNSEEN = frozenset({"annotation", "annotation-xml", "mphantom", "-comment"})
_SCRIPT_SIGNS = {"msup": "^", "msub": "_", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_DEEPEST = 60
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|ère|re|ème|nde|o|a|º|ª")
_SIGN_IN_LETTERS = frozenset({"tm", "sm", "me", "lle", "gr"})
_LONGEST_SCRIPT = 30


def may_have_formulas(dom: Dom) -> bool:
    """A test that is much quicker than looking for them."""
    return (
        "math" in dom.tag_numbers
        or "mjx-container" in dom.tag_numbers
        or any(sign in dom.all_classes for sign in _SIGNS)
        or any((node.attrs.get("type") or "").startswith("math/") for node in dom.strays)
    )


def formula_texts(tree: LexborHTMLParser) -> dict[int, str]:
    """The text that stands for each element of a formula, by `mem_id`. A mere copy gets an empty one."""
    texts: dict[int, str] = {}
    for node in tree.css(_FORMULAS):
        if not (text := " ".join(_formula(node).split())):
            continue
        is_display = node.tag == "div" or node.attributes.get("display") in ("block", "true")
        if node.tag == "script":
            is_display = "display" in (node.attributes["type"] or "")
            texts |= dict.fromkeys(_renderings(node), "")
        texts[_with_wrappers(node).mem_id] = f" {text} " if is_display else text
    return texts


def _formula(node: LexborNode) -> str:
    """MathML reads best, so TeX is taken only where the page has nothing else."""
    if node.tag == "script":
        is_mathml = "mml" in (node.attributes["type"] or "")
        return re.sub(r"<[^<>]*>", "", node.text()) if is_mathml else _plain_tex(node.text())
    if (math := node.css_first("math")) is not None:
        return _linear(math, 0).strip() or _plain_tex(math.attributes.get("alttext") or math.text())
    picture = node.css_first("img")
    label = picture.attributes.get("alt") if picture is not None else node.attributes.get("aria-label")
    return _plain_tex(label or "")


def _plain_tex(tex: str) -> str:
    styled = _TEX_STYLE.fullmatch(tex := tex.strip())
    return styled[1] if styled else tex.removeprefix("% <![CDATA[").removesuffix("%]]>")


def _renderings(script: LexborNode) -> list[int]:
    """MathJax 2 puts a preview and the drawn formula just before the script that holds its source."""
    found, node = [], script.prev
    while node is not None:
        if node.tag in ("span", "div") and "MathJax" in (node.attributes.get("class") or ""):
            found.append(node.mem_id)
        elif not node.is_text_node or node.text().strip():
            break
        node = node.prev
    return found


def _with_wrappers(node: LexborNode) -> LexborNode:
    """MathML is often hidden in a span of its own, beside a picture of it."""
    while node.prev is None and node.next is None and node.parent is not None and node.parent.tag == "span":
        node = node.parent
    return node


def _linear(node: LexborNode, depth: int) -> str:
    """MathML as it would be typed, such as x^2+(a+b)/c."""
    tag = node.tag
    if tag in _UNSEEN:
        return ""
    parts = [_linear(child, depth + 1) for child in node.iter()] if depth < _DEEPEST else []
    if not parts:
        text = _INVISIBLE.sub("", node.text()).strip()
        return f" {text} " if tag in ("mtext", "mspace") or (len(text) > 1 and text.isalpha()) else text
    if tag in _SCRIPT_SIGNS:
        scripts = zip(_SCRIPT_SIGNS[tag], parts[1:], strict=False)
        return parts[0].rstrip() + "".join(sign + _grouped(part) for sign, part in scripts if part) + " "
    if tag == "mfrac":
        return "/".join(map(_grouped, parts)) + " "
    if tag == "mroot":
        return f"{_grouped(parts[0])}^(1/{parts[-1].strip()})"
    if tag == "msqrt":
        return f"√({''.join(parts).strip()})"
    if tag == "mfenced":
        opening, closing = node.attributes.get("open", "("), node.attributes.get("close", ")")
        return f"{opening or ''}{','.join(parts)}{closing or ''}"
    joined = {"mtable": "; ", "mtr": " "}.get(tag or "", "").join(parts)
    return re.sub(r" (?=[^\w (])", "", joined) if tag != "mtr" else joined


def _grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text := text.strip()) else f"({text})"


def script_signs(tag: str, before: str, text: str) -> tuple[str, str]:
    """What to write before and after the text of a <sup> or <sub>, so that 2^31 does not read as 231.

    Ordinals, marks in brackets and the digits of H2O are clear as they are.
    """
    text = text.strip()
    if len(text) > _LONGEST_SCRIPT or not any(map(str.isalnum, text)) or text[0] in "[(":
        return "", ""
    if tag == "sub":
        is_clear = before.isalpha() and text.isdecimal()
    else:
        is_clear = text.lower() in _SIGN_IN_LETTERS or (before.isdecimal() and bool(_ORDINAL.fullmatch(text)))
    sign = "_" if tag == "sub" else "^"
    return ("", "") if is_clear else (sign, "") if _ONE_TERM.fullmatch(text) else (f"{sign}(", ")")
