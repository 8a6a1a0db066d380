"""TEI: its text, and the metadata in its header."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import regex

from firth.base.errors import InputError
from firth.corpus.options import Document, Item, Reading
from firth.corpus.readers.markup import Event, read_events, replay, subtree
from firth.corpus.readers.tagged import LONGEST_PIECE, SentenceBuilder, token
from firth.corpus.readers.text import BLOCK_END, HYPHENS, INSIDE_WORD, LINE_END, join_broken_words, modernize
from firth.corpus.sentences import paragraph
from firth.corpus.tokens import TOKEN

_YEAR = re.compile(r"(?:^-(?=0)|(?<!\d))\d{4}(?!\d)")
_DATES = (
    "profileDesc/creation//date",
    "profileDesc/creation//origDate",
    "fileDesc/sourceDesc//date[@type='creation']",
    "fileDesc/sourceDesc//origDate",
    "fileDesc/sourceDesc//origin//date",
    "profileDesc/correspDesc/correspAction[@type='sent']//date",
    "fileDesc/sourceDesc//date[@type='firstPublication']",
    "fileDesc/sourceDesc//bibl[@type='firstEdition']//date",
    "fileDesc/sourceDesc//bibl[@type='printSource']//date",
    "fileDesc/sourceDesc/biblFull/sourceDesc//date",
    "fileDesc/sourceDesc//date[@type='publication']",
    "fileDesc/sourceDesc//imprint//date",
    "fileDesc/sourceDesc//date",
    "profileDesc/settingDesc//date",
)
"""Nearest to the time of writing first. The header's own publicationStmt dates the file, not the work."""
_NOT_THE_WORK = {
    *("author", "editor", "respStmt", "persName", "name", "person", "listPerson", "title", "note", "availability"),
    *("acquisition", "provenance", "additional", "physDesc", "relatedItem", "series", "seriesStmt"),
}
"""A date inside these is that of a life, a subject, an owner, a binding or another book."""
_OTHER_EVENTS = re.compile("birth|death|acqui|access|download|digit", re.IGNORECASE)
_STARTS = ("when", "when-iso", "value", "from", "from-iso", "notBefore", "notBefore-iso")
_ENDS = ("to", "to-iso", "notAfter", "notAfter-iso")


def header_metadata(header: Element, notes: Counter[str]) -> dict[str, str]:
    titles = [*header.iterfind("fileDesc/titleStmt/title[@type='main']"), *header.iterfind(".//title")]
    languages = {each.get("ident", "") for each in header.iterfind(".//langUsage/language")}
    others = {each for element in header.iter() if _is_about_another(element) for each in element.iter()}
    metadata = {
        "title": _text(titles[0]) if titles else "",
        "author": "; ".join(map(_name, header.iterfind("fileDesc/titleStmt/author"))),
        "year": _year((date for path in _DATES for date in header.iterfind(path) if date not in others), notes),
        "file_year": _year(header.iterfind("fileDesc/publicationStmt/date"), Counter()),
        "language": "; ".join(sorted(languages)),
    }
    for code in header.iterfind(".//textClass/classCode"):
        scheme = code.get("scheme", "").rpartition("#")[2] or "class"
        metadata[scheme] = "; ".join(filter(None, [metadata.get(scheme), _text(code)]))
    for feature in header.iterfind(".//textDesc/*[@key]"):
        metadata.setdefault(feature.tag, feature.attrib["key"])
    return {column: value for column, value in metadata.items() if value}


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _name(author: Element) -> str:
    surname, forenames = (" ".join(map(_text, author.iter(part))) for part in ("surname", "forename"))
    return ", ".join(filter(None, [surname, forenames])) or _text(author)


def _is_about_another(element: Element) -> bool:
    return element.tag in _NOT_THE_WORK or (
        element.tag in ("date", "bibl") and bool(_OTHER_EVENTS.match(element.get("type", "")))
    )


def _year(dates: Iterable[Element], notes: Counter[str]) -> str:
    """That of the first date that has one. A range gives its first year, or its last if it has no first."""
    for date in dates:
        starts, ends = ([date.get(name, "") for name in names] for names in (_STARTS, _ENDS))
        if years := [int(year) for value in (*starts, _text(date), *ends) for year in _YEAR.findall(value)]:
            is_range = not date.get("when") and len(set(years)) > 1
            notes["TEI dates that span years, read as their first (--metadata overrules)"] += is_range
            return str(years[0])
    return ""


_SKIPPED = {"note", "fw", "del", "figDesc", "formula", "metamark", "desc", "index", "binaryObject"}
_SKIPPED |= {"am", "wit", "witDetail", "listWit", "listApp", "noteGrp"}
_BLOCKS = {
    *("text", "front", "body", "back", "div", *(f"div{level}" for level in range(8)), "p", "ab", "head", "lg"),
    *("sp", "speaker", "stage", "u", "list", "item", "table", "row", "cell", "figure", "castItem", "trailer"),
    *("titlePage", "titlePart", "byline", "docImprint", "opener", "closer", "dateline", "salute", "signed"),
    *("epigraph", "argument", "postscript", "entry", "s"),
}
_BREAKS = {"lb", "pb", "cb", "fw", "l"}
_SPACES = {
    *("gap", "space", "milestone", "label", "addrLine", "formula", "note", "bibl", "cit", "role", "roleDesc"),
    *("actor", "docAuthor", "docDate", "docEdition", "publisher", "pubPlace", "pause", "vocal", "kinesic"),
    "incident",
}
_NAME_PARTS = {"forename", "surname", "roleName", "addName", "nameLink"}
"""Each starts a word, but an ending may follow it."""
_AS_PRINTED = ("corr", "orig", "abbr", "ex", "lem")
_NORMALISED = ("reg", "corr", "expan", "ex", "lem")
_STRAY = regex.compile(rf"{TOKEN.pattern}|\S", regex.V1)
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


@dataclass
class _Word:
    form: str
    value: str | None
    tag: str
    id: str


def read_tei(reading: Reading) -> Iterator[Item]:
    """Each outermost <text> is a document, with the header before it, and so is each utterance in it."""
    events, text = read_events(reading), _Text(reading)
    metadata: dict[str, str] = {}
    found = False
    for event in events:
        name = event.value if event.kind == "start" else ""
        if name == "TEI":
            metadata = {}
        elif name == "teiHeader":
            metadata = header_metadata(subtree(event, events), reading.notes)
        elif name == "text":
            found = True
            yield from _documents(text.read(events), metadata, reading.notes)
    if not found:
        raise InputError(f"{reading.file} has no <text> element of TEI. Leave it out, or give another --format.")
    if reading.options.layer not in text.layers:
        raise reading.missing_layer(sorted(text.layers))


def _documents(blocks: Iterator[Item | Event], metadata: dict[str, str], notes: Counter[str]) -> Iterator[Item]:
    """What lies between utterances is a document with no speaker, unless it is only their heading."""
    waiting: list[Item] = [Document(metadata)]
    in_heading = spoken = False
    for each in blocks:
        if not isinstance(each, Event):
            waiting.append(each)
            if not in_heading:
                notes["stretches of text between utterances, each a document"] += spoken
                yield from waiting
                waiting, spoken = [], False
        elif each.value == "head":
            in_heading = each.kind == "start" and bool(waiting)
        elif each.kind == "start":
            notes["<u> elements, each a document"] += 1
            notes["headings of utterances, skipped"] += len(waiting) > 1
            who = " ".join(name.lstrip("#") for name in each.attributes.get("who", "").split())
            utterance = {"who": who, "id": each.attributes.get(_XML_ID, "")}
            yield Document(metadata | {column: value for column, value in utterance.items() if value})
            waiting, spoken = [], False
        else:
            waiting, spoken = [Document(metadata)], True
    if len(waiting) > 1 or not spoken:
        yield from waiting


class _Text:
    """Gathers the text and words of one block at a time."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.layer = reading, reading.options.layer
        self.layers = {"form"}
        self.parts: list[str | _Word] = []
        self.sentence = SentenceBuilder(reading)
        self.annotated = self.layer == "lemma"
        self.in_sentence = False

    def read(self, events: Iterator[Event]) -> Iterator[Item | Event]:
        """The content of the element that has just been opened, and the tags of its headings and utterances."""
        content = self._content(events)
        utterances, after_segment, speaker = 0, False, ""
        for event in content:
            kind, name, _ = event
            if kind != "text" and name == "annotationBlock":  # It may name the speaker for its <u>.
                speaker = event.attributes.get("who", "") if kind == "start" else ""
            elif kind == "start" and name == "u":
                event = event._replace(attributes={"who": speaker, **event.attributes})
            # In an utterance, one <seg> after another is a new paragraph.
            if kind != "text" and (name in _BLOCKS or (name == "seg" and kind == "start" and after_segment)):
                if name != "u" and not self.annotated and self._ends_in_hyphen():
                    self.parts.append(BLOCK_END)  # Some editions close the paragraph at each page end.
                else:
                    yield from self._flush()
                    yield from self.sentence.end()
                if name == "s":
                    self.in_sentence = kind == "start"
                if name == "head" or (name == "u" and utterances == (0 if kind == "start" else 1)):
                    yield event
                if name == "u":
                    utterances += 1 if kind == "start" else -1
            elif kind == "start" and name in ("w", "pc"):
                if self.annotated and len(self.parts) > LONGEST_PIECE and "prev" not in event.attributes:
                    yield from self._flush()
                self._add_word(subtree(event, content))
            elif written := _written(event):
                self.parts.append(written)
            if kind != "text" and name == "seg":
                after_segment = kind == "end" and utterances > 0
            elif after_segment and (name.strip() if kind == "text" else name in ("u", "w")):
                after_segment = False
        yield from self._flush()
        yield from self.sentence.end()

    def _content(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events inside an element, less what is skipped, and with one reading of each choice."""
        depth = 0
        for event in events:
            name = event.value if event.kind == "start" else ""
            if name in _SKIPPED:
                subtree(event, events)
                self.reading.notes[f"<{name}> elements, skipped"] += 1
                yield from (event, Event("end", name))
            elif name == "include":
                raise InputError(
                    f"{self.reading.file} includes {event.attributes.get('href')!r}, and other files are never "
                    "loaded. Put their text in first, as xmllint --xinclude does."
                )
            elif name == "abbr":
                yield from self._content(replay(_as_written(subtree(event, events))))
            elif name in ("choice", "app", "subst"):
                for chosen in self._choose(subtree(event, events)):
                    yield from self._content(replay(chosen))
            else:
                depth += {"start": 1, "text": 0, "end": -1}[event.kind]
                if depth < 0:
                    return
                yield event

    def _choose(self, choice: Element) -> list[Element]:
        readings = _variants(choice) if choice.tag == "app" else list(choice)
        if choice.tag == "subst" or not readings:
            return readings
        if choice.find("reg") is not None:
            self.layers.add("norm")
        order = _AS_PRINTED if self.layer == "form" else _NORMALISED
        chosen = next((each for name in order for each in readings if each.tag == name), readings[0])
        self.reading.notes[f"<{choice.tag}> elements, read as their <{chosen.tag}>"] += 1
        return [chosen]

    def _add_word(self, word: Element) -> None:
        if "lemma" not in word.attrib and (inner := word.findall("w[@lemma]")):
            for each in inner:  # A contraction that holds its syntactic words.
                each.text = each.text or each.get("norm")
                self._add_word(each)
            return
        form = "".join(map(_written, replay(word))) if len(word) else word.text or ""
        values = {"norm": word.get("norm") or word.get("reg"), "lemma": word.get("lemma")}
        self.layers.update(name for name, value in values.items() if value and value != "_")
        if word.get("part") in ("M", "F") or "prev" in word.attrib:
            last = next((part for part in reversed(self.parts) if isinstance(part, _Word)), None)
            if last and word.get("prev", last.id).lstrip("#") == last.id:
                last.form, last.id = last.form + INSIDE_WORD + form, word.get(_XML_ID, "")
                return
        value = values.get(self.layer) or ("" if self.layer == "lemma" else None)
        tag = word.get("pos") or ("PUNCT" if word.tag == "pc" else "")
        self.parts.append(_Word(form, value, tag, word.get(_XML_ID, "")))

    def _ends_in_hyphen(self) -> bool:
        for part in reversed(self.parts):
            if isinstance(part, _Word) or part.strip():
                return isinstance(part, str) and part.rstrip()[-1] in HYPHENS
        return False

    def _flush(self) -> Iterator[Item]:
        """A text counts as annotated from the first block that lies mostly in <w>."""
        parts: list[str | _Word] = []
        for kind, run in itertools.groupby(self.parts, type):
            same = list(run)
            parts += ["".join(map(str, same))] if kind is str else same
        self.parts = []
        if not self.annotated and (words := [part for part in parts if isinstance(part, _Word)]):
            outside = sum(len(TOKEN.findall(part)) for part in parts if isinstance(part, str))
            self.annotated = sum(word.tag != "PUNCT" for word in words) > outside
        if self.annotated and self.reading.options.lemmatize:
            raise self.reading.already_annotated()
        return self._tokens(parts) if self.annotated else self._passages(parts)

    def _tokens(self, parts: list[str | _Word]) -> Iterator[Item]:
        notes = self.reading.notes
        for part in parts:
            if isinstance(part, _Word):
                form = part.form if part.form.isalpha() else join_broken_words(part.form, notes)
                tokens = [token(" ".join(form.split()), part.value, part.tag)]
            else:
                strays = [] if part.isspace() else _STRAY.findall(join_broken_words(part, notes))
                tokens = [token(form, "" if self.layer == "lemma" else None) for form in strays]
                notes["words outside <w>, split by the token rule"] += sum(bool(each.word) for each in tokens)
            for each in tokens:
                yield from self.sentence.add(each, ends_sentences=not self.in_sentence)

    def _passages(self, parts: list[str | _Word]) -> Iterator[Item]:
        notes = self.reading.notes
        strings: list[str] = []
        for previous, part in zip(["", *parts], parts, strict=False):
            if isinstance(part, _Word):
                part = (" " if isinstance(previous, _Word) else "") + (part.value or part.form)
            strings.append(part)
        for block in modernize(join_broken_words("".join(strings), notes), notes).split(BLOCK_END):
            if text := " ".join(block.split()):
                yield from paragraph([text], self.reading.options.language, notes)


def _variants(apparatus: Element) -> list[Element]:
    """Its lemma and readings, also those in groups, without the notes on them."""
    groups = (_variants(child) if child.tag == "rdgGrp" else [child] for child in apparatus)
    return [each for group in groups for each in group if each.tag in ("lem", "rdg")]


def _as_written(abbreviation: Element) -> Element:
    """An abbreviation as plain text. Its marks, <am>, stay unless an <ex> spells them out."""
    marks = [] if abbreviation.find(".//ex") is not None else list(abbreviation.iter("am"))
    for element in (abbreviation, *marks):
        element.tag = "hi"
    return abbreviation


def _written(event: Event) -> str:
    """What an event adds to the running text."""
    kind, value, attributes = event
    if kind == "text":
        return value
    if kind == "start" and attributes.get("break") == "no":
        return INSIDE_WORD
    if value in _BREAKS:
        return LINE_END
    return " " if value in _SPACES or (kind == "start" and value in _NAME_PARTS) else ""
