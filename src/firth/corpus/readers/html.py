"""Web pages and Word files: their paragraphs, without menus and other furniture.

What the markup gives away goes first. On a web site's page, trafilatura then says where the article starts and ends. It
does not do the whole job, since on a short page it takes the menus for text.

A Word file is read by way of the HTML that mammoth makes of it. That has tables, text boxes, links, tracked insertions
and notes, and lacks page headers, comments and deletions.
"""

import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from lxml import etree

from firth.base.errors import InputError, warn
from firth.corpus.options import Document, Item, Reading
from firth.corpus.readers.text import LINE_END, join_broken_words, without_boilerplate
from firth.corpus.repair import raised
from firth.corpus.sentences import paragraph

_NO_TEXT = (
    *("title", "script", "style", "template", "noscript", "svg", "iframe", "object", "video", "audio", "canvas"),
    *("select", "textarea", "button", "rt", "rp", "annotation", "xml"),
)
_BLOCKS = {
    *("body", "div", "p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "hr", "center", "address"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th", "figure", "figcaption"),
    *("main", "article", "section", "header", "footer", "nav", "aside", "form", "fieldset", "details", "summary"),
}
_FURNITURE = {"nav", "aside", "footer", "menu", "dialog", "label"}
_CONTENT = {"body", "main", "article", "h1", "h2", "h3", "h4", "h5", "h6"}
_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog", "alertdialog"}
_NAMES = re.compile(
    r"(?<![a-z])(?:(?:top|main|sub|site)?(?:nav|navi|navbar|navigation|menu|footer)|sidebar|breadcrumbs?|pagination"
    r"|cookies?|consent|share|sharing|social|related|newsletter|comments|respond|ads?|advert\w*|promo|popup|modal"
    r"|toc|editsection|pagenum|sr-only|screen-reader-text|visually-hidden)(?![a-z])"
)
_OCR_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat"}
"""The classes that hOCR gives to a printed line."""
_HEADER_NAMES = {"header", "masthead", "site-header", "banner"}
_HIDDEN = re.compile(r"display\s*:\s*none")
_CONTROL = re.compile("[\0-\x08\v\f\x0e-\x1f]")
_BLANK_LINE = re.compile(r"\n\s*\n")
_NO_WORD = re.compile(r"\W+")
FEWEST_LINKS = 20
"""A page with fewer is a document of its own, and has no site around it."""
MOST_TRIMMED = 1_500
"""More words than this outside the article are further articles or chapters."""
MOST_BY_NAME = 100
"""A class or id alone does not condemn more words than this."""
MOST_LINKED = 0.75
"""A paragraph with a greater share of its letters in links is an entry of a menu, unless it ends as sentences do."""


class Block(NamedTuple):
    text: str
    is_link: bool


def read_html(reading: Reading) -> Iterator[Item]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of proxies, which only its downloader would need.
            import trafilatura
            from w3lib.encoding import html_body_declared_encoding, read_bom
    except ImportError as error:
        raise reading.missing_extra(error.name) from None
    with reading.file.binary() as start:
        declared = read_bom(start.peek())[0] or html_body_declared_encoding(start.peek())
    with reading.file.text(reading.options.encoding or declared) as stream:
        markup = stream.read()
    page, notes = parse(markup, reading), reading.notes
    title = " ".join(page.findtext("head/title", "").split())
    notes["scripts and styles in HTML, skipped"] += sum(1 for _ in page.iter("script", "style"))
    etree.strip_elements(page, *_NO_TEXT, with_tail=False)
    for frame in page.xpath("//*[contains(@class, 'pg-boilerplate')]"):
        frame.clear(keep_tail=True)
    texts = _unframed([block.text for block in blocks(page)], notes)
    if not reading.options.verbatim:
        whole, links = _words(texts), len(page.findall(".//a[@href]"))
        texts = _unframed([block.text for block in blocks(_without_furniture(page)) if not block.is_link], Counter())
        if links >= FEWEST_LINKS:
            texts = _trimmed(texts, trafilatura.extract(markup, include_comments=False) or "")
        skipped = max(0, whole - _words(texts))
        notes["words in HTML menus, footers and the like, skipped (--verbatim keeps them)"] += skipped
        if whole and not texts:
            warn(f"{reading.file} seems to hold only menus and links, so it is skipped. --verbatim reads them.")
    yield Document({"title": title} if title else {})
    for text in texts:
        whole_words = text if reading.options.verbatim else join_broken_words(text, notes)
        yield from paragraph([whole_words.replace(LINE_END, " ")], reading.options.language, notes)


def _unframed(texts: list[str], notes: Counter[str]) -> list[str]:
    """Without Project Gutenberg's header and licence."""
    lines = [f"{line}\n" for text in texts for line in (*text.split(LINE_END), "")]
    kept = "".join(without_boilerplate(lines, iter(()), notes))
    return [text.strip().replace("\n", LINE_END) for text in kept.split("\n\n") if text.strip()]


def parse(markup: str, reading: Reading) -> Any:
    if "\0" in markup[:100]:
        raise InputError(f"{reading.file} holds zero bytes. If it is UTF-16, give --encoding utf-16-le.")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop what follows the first end of a page, though browsers show it.
    markup = re.sub(r"(?i)</(?:body|html)\s*>", "", _CONTROL.sub(" ", markup))
    page = etree.fromstring(markup.encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(f"{reading.file} cannot be read as HTML: {fatal[0].message.strip()}. Save it as plain text.")
    return etree.Element("html") if page is None else page


def blocks(root: Any) -> Iterator[Block]:
    """The paragraphs as a browser sets them apart. One <br> gives `LINE_END`, and two end a paragraph."""
    parts: list[str] = []
    linked = links = preformatted = 0
    for event, element in etree.iterwalk(root, ("start", "end")):
        step = 1 if event == "start" else -1
        if element.tag in _BLOCKS or element is root:
            text = "".join(parts)
            is_link = linked > MOST_LINKED * _letters(text) and not text.rstrip().endswith((".", "!", "?"))
            is_link = is_link and element.tag != "h1"
            yield from (Block(_lines(each), is_link) for each in _BLANK_LINE.split(text) if each.strip())
            parts, linked = [], 0
        links += step * (element.tag == "a" and "href" in element.attrib)
        preformatted += step * (element.tag == "pre")
        if element.tag == "br" and event == "start":
            parts.append("\n")
        elif event == "end" and element.get("class", "").startswith("ocr"):
            parts.append(LINE_END if element.get("class") in _OCR_LINES else " " * ("word" in element.get("class")))
        if text := element.text if event == "start" else element.tail:
            if event == "start" and "sup" in (element.tag, getattr(element.getparent(), "tag", "")):
                text = raised(text, "".join(parts[-3:]), element.tail or "")
            parts.append(text if preformatted else text.replace("\n", " "))
            linked += _letters(text) if links else 0


def _lines(text: str) -> str:
    return LINE_END.join(" ".join(line.split()) for line in re.split(f"[\n{LINE_END}]", text) if line.strip())


def _without_furniture(page: Any) -> Any:
    """An element with most of the page's prose stays whatever its name, since wrappers have names like "has-nav"."""
    prose = _prose(page)
    mains = [each for each in page.xpath("//main | //*[@role='main']") if 4 * _prose(each) > prose]
    root = mains[0] if len(mains) == 1 else page
    prose = _prose(root)
    for element in [each for each in root.iterdescendants() if _is_furniture(each)]:
        if element.tag in ("nav", "footer") or 2 * _prose(element) <= prose:
            element.clear(keep_tail=True)
    return root


def _is_furniture(element: Any) -> bool:
    if element.tag in _FURNITURE or element.get("role") in _ROLES:
        return True
    if "hidden" in element.attrib or _HIDDEN.search(element.get("style", "")):
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}".split()
    if element.tag == "header" or not _HEADER_NAMES.isdisjoint(names):
        return next(element.iterancestors("article", "main", "section"), None) is None
    if element.tag == "sup":  # The mark of a footnote.
        return element.find("a[@href]") is not None or element.getparent().tag == "a"
    # Some names give a topic or a layout, as "tag-social-policy" and "has-sidebar" do.
    names = [re.sub("(?<=[a-z])(?=[A-Z])", "-", name).lower() for name in names]
    names = [name for name in names if not name.startswith(("tag-", "category-", "has-", "no-", "with-"))]
    return element.tag not in _CONTENT and any(map(_NAMES.search, names)) and _prose(element) <= MOST_BY_NAME


def _trimmed(texts: list[str], article: str) -> list[str]:
    """Everything from the article's first long paragraph to its last, and around that only what the article has."""
    article = _NO_WORD.sub("", article)
    bare = [_NO_WORD.sub("", text) for text in texts]
    long = [index for index, text in enumerate(bare) if len(text) > 30]
    first = next((index for index in long if bare[index] in article), 0)
    last = next((index for index in reversed(long) if bare[index] in article), len(texts))
    kept = [text for index, text in enumerate(texts) if first <= index <= last or bare[index] in article]
    return kept if _words(texts) - _words(kept) <= MOST_TRIMMED else texts


def _prose(element: Any) -> int:
    return _words([block.text for block in blocks(element) if not block.is_link])


def _words(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


_STYLES = "br[type='page'] => br\nbr[type='column'] => br"
"""Else the words on either side of such a break would fuse."""
_NOTE_MARKS = "//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"
_WRAPPERS = re.compile(rb"""</?w:(?:fldSimple|customXml|bdo|dir)\b(?:"[^"]*"|[^">])*>""")
"""mammoth would drop the text inside these."""
_GAPS = re.compile(rb"(</?w:)(cr|ptab)\b")
"""It would drop these too, and so fuse two words."""


def read_docx(reading: Reading) -> Iterator[Item]:
    try:
        import mammoth
    except ImportError:
        raise reading.missing_extra("mammoth") from None
    with reading.file.seekable() as stream:
        if stream.read(4) == b"\xd0\xcf\x11\xe0":
            raise InputError(
                f"{reading.file} is encrypted, or in Word's old format. Save it as .docx without a password."
            )
        try:
            converted = mammoth.convert_to_html(
                _unwrapped(stream), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
            )
        except Exception as error:  # Of the zip, of its XML or of mammoth, with no common base.
            raise InputError(f"{reading.file} is not a whole Word file: {error}. Save it again as .docx.") from None
    if any("altChunk" in message.message for message in converted.messages):
        warn(f"{reading.file} holds another file, whose text is not read. Open it in Word and save it again.")
    page = parse(converted.value, reading)
    for mark in page.xpath(_NOTE_MARKS):
        reading.notes["footnotes and endnotes, read after their file's text"] += "id" in mark.attrib
        mark.clear(keep_tail=True)
    yield Document({})
    for block in blocks(page):
        text = block.text.replace("\u00ad", "").replace(LINE_END, " ")
        yield from paragraph([text], reading.options.language, reading.notes)


def _unwrapped(stream: IO[bytes]) -> IO[bytes]:
    """A copy of the file's XML parts, without `_WRAPPERS`, and with breaks and tabs for `_GAPS`."""
    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        for name in source.namelist():
            if name.endswith((".xml", ".rels")):
                part = _WRAPPERS.sub(b"", source.read(name))
                target.writestr(name, _GAPS.sub(lambda gap: gap[1] + (b"br" if gap[2] == b"cr" else b"tab"), part))
    return copy
