"""TCF, the format of WebLicht and of the Deutsches Textarchiv."""

from collections.abc import Iterator
from typing import NamedTuple

from firth.base.errors import InputError
from firth.corpus.options import Document, Item, Reading
from firth.corpus.readers.markup import children, read_events, subtree
from firth.corpus.readers.tagged import SentenceBuilder, token
from firth.corpus.readers.tei import header_metadata

_LAYERS = {"form": "tokens", "norm": "orthography", "lemma": "lemmas"}


class _Entry(NamedTuple):
    ids: list[str]
    text: str
    operation: str


def read_tcf(reading: Reading) -> Iterator[Item]:
    """Outside the sentences layer, sentences end at final punctuation."""
    layer = reading.options.layer
    metadata, layers = _read_layers(reading)
    if "tokens" not in layers:
        raise InputError(f"{reading.file} has no <tokens> layer of TCF. Tokenise it, or give another --format.")
    if _LAYERS[layer] not in layers:
        raise reading.missing_layer([name for name, element in _LAYERS.items() if element in layers])
    forms = {name: entry.text for entry in layers.pop("tokens") for name in entry.ids}
    for element, entries in layers.items():
        if unknown := next((name for entry in entries for name in entry.ids if name not in forms), None):
            raise InputError(f"{reading.file}: <{element}> points at {unknown}, which is no token. Mend the file.")
    sentences = {name: index for index, entry in enumerate(layers.get("sentences", [])) for name in entry.ids}
    tags = {name: entry.text for entry in layers.get("POStags", []) for name in entry.ids}
    values = _values(layers.get(_LAYERS[layer], []), forms)
    unlisted = [""] if layer == "lemma" else [None]  # Only the words that differ have a correction.

    yield Document(metadata)
    sentence, current = SentenceBuilder(reading), None
    for name, form in forms.items():
        if sentences.get(name) != current:
            yield from sentence.end()
            current = sentences.get(name)
        if not (words := values.get(name, unlisted)):
            reading.notes[f"tokens that the {layer} layer deletes or merges"] += 1
        for value in words:
            yield from sentence.add(token(form, value, tags.get(name, "")), ends_sentences=current is None)
    yield from sentence.end()
    sentence.check_layer()


def _read_layers(reading: Reading) -> tuple[dict[str, str], dict[str, list[_Entry]]]:
    """The other two of `_LAYERS` are left empty."""
    metadata: dict[str, str] = {}
    layers: dict[str, list[_Entry]] = {}
    events = read_events(reading)
    for event in events:
        name = event.value if event.kind == "start" else ""
        if name == "teiHeader":
            metadata = header_metadata(subtree(event, events), reading.notes)
        elif name in ("tokens", "sentences", "POStags", _LAYERS[reading.options.layer]):
            key = "ID" if name == "tokens" else "tokenIDs"
            layers[name] = [
                _Entry(child.get(key, "").split(), child.text or "", child.get("operation", "replace"))
                for child in children(events)
            ]
        elif name in _LAYERS.values():
            layers[name] = []
    tokens = layers.get("tokens", [])
    if len({entry.ids[0] for entry in tokens if entry.ids}) < len(tokens):
        raise InputError(f"{reading.file}: a <token> has no ID, or shares it with another. Give each its own.")
    return metadata, layers


def _values(entries: list[_Entry], forms: dict[str, str]) -> dict[str, list[str]]:
    """What each listed token becomes. An entry for several tokens takes the place of the first."""
    values: dict[str, list[str]] = {}
    for ids, text, operation in (entry for entry in entries if entry.ids):
        if operation == "insert_before":
            values.setdefault(ids[0], [forms[ids[0]]]).insert(0, text)
        elif operation == "insert_after":
            values.setdefault(ids[-1], [forms[ids[-1]]]).append(text)
        else:
            values |= {name: [] for name in ids}
            values[ids[0]] = [] if operation == "delete" else [text]
    return values
