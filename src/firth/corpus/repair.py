"""What raw text holds beside its words: tags, entities, addresses, the marks of notes and of removed text."""

import html
import html.entities
import re
from collections import Counter

import regex

_END = "\0"  # No text holds it.
_INLINE = "a abbr b big cite code del em font i ins kbd mark nobr s small span strike strong sub sup tt u var wbr"
_SPACING = "br button center img input label link meta nowiki option ref source video"
_BLOCKS = (
    "article aside blockquote body caption dd div dl dt figcaption figure footer form h h1 h2 h3 h4 h5 h6 head "
    "header hr html li main nav ol p pre section table tbody td tfoot th thead title tr ul"
)
_IN_PLACE_OF = {name: gap for names, gap in [(_INLINE, ""), (_SPACING, " "), (_BLOCKS, _END)] for name in names.split()}
_NAME = r"[a-z][\w:.-]*+"
_VALUE = r"""\s*=\s*(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|[^\s<>"']+)"""
_TAG = regex.compile(
    r"<(?:br\s*/?>(?:\s*<br\s*/?>)+(?P<blank_line>)"
    r"|(?P<code>script|style)\b[^<>]*>.{0,10000}?</(?P=code)\s*>|!--.{0,10000}?-->|(?:!doctype|\?xml)\s[^<>]*>"
    # Some attribute must have a value, or "a<b and c>d" would hold a tag.
    rf"|/?(?P<name>{_NAME})(?:(?:\s+{_NAME})*?\s+{_NAME}{_VALUE}(?:\s+{_NAME}(?:{_VALUE})?)*)?(?:\s*/)?>"
    rf"|/?(?P<name>{_NAME})(?:\s+{_NAME}{_VALUE})+\s+>)",
    regex.IGNORECASE | regex.DOTALL,
)
_ENTITY = regex.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,31};)")
_IN_ADDRESS = r"[[!-~\p{L}\p{N}\p{M}]--[<>\"()\[\]\p{Han}\p{Hiragana}\p{Katakana}]]"
_ADDRESS = regex.compile(
    r"(?:(?i:https?|ftp)://|\b(?i:www)\.(?=[\w-]+\.\w)|(?<![\w.@-])(?:[a-z0-9-]++\.)+(?:com|org|net|edu|gov|(?<=[a-z]{3}\.|\.co\.|\.ac\.)[a-z]{2}|co|ly)/)"
    rf"(?:{_IN_ADDRESS}|\({_IN_ADDRESS}*\))+(?<![.,;:!?'*])"
    r"|(?<![a-zA-Z0-9_.+-])(?:mailto:)?[a-zA-Z0-9_.+-]++@(?:[a-zA-Z0-9-]++\.)+[a-zA-Z]{2,}",
    regex.V1,
)
_ADDRESS_SIGN = re.compile(r"/(?:/|(?<=\.[a-z]{2}/)|(?<=\.[a-z]{3}/))")
_REMOVED = regex.compile(r"@(?:\s+@){2,}(?!\w)")

_RAISED_DIGITS, _RAISED_LETTERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"), str.maketrans("abcdefgh", "ᵃᵇᶜᵈᵉᶠᵍʰ")
_LETTER_MARK = regex.compile(r"[ᵃᵇᶜᵈᵉᶠᵍʰ](?<=[.,;:!?)”\"].|\p{L}{3}[^ᵈᵉ]|\p{L}{5}(?<!(?i:[ivx]{3})|\p{Lm}).)(?!\p{L})")
"""After a short word, a raised letter ends an abbreviation or an ordinal, as in "yᵉ", "recᵈ" and "XVIIIᵉ"."""
_SUPERSCRIPT = regex.compile(r"<sup>\s*(\d{1,3}|[a-h])\s*</sup>", regex.IGNORECASE)
_RAISED = re.compile("[⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍʰ]")
_NOTE_MARK = regex.compile(
    r"[⁰¹²³⁴-⁹](?<!(?:(?<![\p{L}'’])(?:\p{L}|[kcdm]m|ft|yd)|(?<!\d)\d{1,3}|[⁰¹²³⁴-⁹⁺⁻]).)(?:[,–-]?[⁰¹²³⁴-⁹])*"
    rf"|\[(?<=\S.)\d{{1,3}}\]|{_LETTER_MARK.pattern}"
)
"""A raised number after one letter, a unit or a number is a power."""
_LATER_BYTE = f"[\x80-\xbf{bytes(range(0x80, 0xA0)).decode('cp1252', 'ignore')}]"
_CUT_QUOTE = re.compile(f"â€(?:\\?|(?!{_LATER_BYTE}))")
"""Windows-1252 has no letter for the last byte of a closing quotation mark, so it is often lost."""
_TWICE_ENCODED = re.compile(f"[Â-ô]{_LATER_BYTE}")


def raised(text: str, before: str, after: str) -> str:
    """A superscript, in the characters by which `repair` knows the mark of a note."""
    letter = text.translate(_RAISED_LETTERS)
    is_mark = len(text) == 1 and _LETTER_MARK.match(before + letter + after, len(before))
    return letter if is_mark else text.translate(_RAISED_DIGITS)


def _raised_tag(tag: regex.Match[str]) -> str:
    start, end = tag.span()
    return raised(tag[1], tag.string[max(start - 5, 0) : start], tag.string[end : end + 1])


def repair(text: str, notes: Counter[str], one_sentence: bool = False) -> list[str]:
    """The stretches of running text in `text`. No sentence runs from one into the next."""
    if not text.isascii() and _TWICE_ENCODED.search(text):
        import ftfy

        given, text = text, ftfy.fix_encoding(_CUT_QUOTE.sub("â€\x9d", text))
        notes["paragraphs that were encoded twice, such as cafÃ©, mended (--verbatim overrules)"] += text != given
    if "<" in text:
        text = _SUPERSCRIPT.sub(_raised_tag, text)
    if "[" in text or (not text.isascii() and _RAISED.search(text)):
        text, marks = _NOTE_MARK.subn(lambda mark: " " * text[mark.end() : mark.end() + 1].isalnum(), text)
        notes["marks of footnotes, dropped (--verbatim overrules)"] += marks
    if not ("<" in text or "&" in text or "/" in text or "@" in text or "www." in text):  # Faster than any pattern.
        return [text]
    text = _without_tags(text, notes, one_sentence)
    if "&" in text and (decoded := _decoded(text, notes)) != text:
        text = _without_tags(decoded, notes, one_sentence)  # Feeds and dumps escape their markup.
    if "@" in text or "www." in text or _ADDRESS_SIGN.search(text):
        text, addresses = _ADDRESS.subn(" ", text)
        notes["web and e-mail addresses, dropped (--verbatim overrules)"] += addresses
        text, removed = _REMOVED.subn(_END, text)
        notes["runs of @ for removed text, each ending a sentence (--verbatim overrules)"] += removed
    return [stretch for part in text.split(_END) if (stretch := part.strip())]


def _without_tags(text: str, notes: Counter[str], one_sentence: bool) -> str:
    """A bare name that is not HTML's and is never closed, as in <unk> or List<String>, is text."""

    def gap(tag: regex.Match[str]) -> str:
        name = tag["name"] or ""
        if name.lower() not in _IN_PLACE_OF and tag[0] == f"<{name}>" and f"</{name}>" not in text:
            return tag[0]
        notes["markup tags, dropped (--verbatim overrules)"] += 1 if name else tag[0].count("<")
        found = _IN_PLACE_OF.get(name.lower(), " ") if tag["blank_line"] is None else _END
        return " " if found and one_sentence else found

    return _TAG.sub(gap, text) if "<" in text else text


def _decoded(text: str, notes: Counter[str]) -> str:
    """Only whole names count: `html.unescape` alone would read the "&not" of "this&nothing"."""

    def character(entity: regex.Match[str]) -> str:
        if entity[1].startswith("#") or entity[1] in html.entities.html5:
            found = html.unescape("&" + entity[1])
        else:
            found = entity[0].replace("amp;", "", entity[0].startswith("&amp;"))
        notes["entities such as &amp;, decoded (--verbatim overrules)"] += found != entity[0]
        return found

    return _ENTITY.sub(character, text)
