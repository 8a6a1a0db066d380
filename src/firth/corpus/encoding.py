"""A batch of text becomes word ids. Batches are independent, so any number of processes give one result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from firth.corpus.items import Document, Item, Passage, Sentence, Tokens
from firth.corpus.languages import WITH_SENTENCE_RULES
from firth.corpus.lemmas import lemmatize
from firth.corpus.options import IngestOptions
from firth.corpus.repair import repair
from firth.corpus.sentences import split_all
from firth.corpus.splitting import Splitter
from firth.corpus.tokens import TOKEN_OR_NEWLINE, TokenRule
from firth.jit import kernel

BATCH_CHARACTERS = 4_000_000
ITEM_CHARACTERS = 30  # What an item weighs beside its text, so that tiny items cannot pile up.


@dataclass
class Batch:
    """Consecutive pieces that are all raw text or all `Tokens`."""

    raw: bool = True
    pieces: list[str | Sentence | Tokens] = field(default_factory=list)
    """A passage is held as its bare text, which is much cheaper to send to a worker."""
    documents: list[tuple[int, dict[str, str]]] = field(default_factory=list)
    """The piece at which each document starts, and its metadata."""


@dataclass
class Encoded:
    raw: bool
    words: pa.Array
    tokens: NDArray[np.int32]
    """Indices into `words`."""
    starts: NDArray[np.int64]
    """The token at which each sentence starts. Any before the first belong to the previous batch's last."""
    texts: pa.Array
    documents: list[tuple[int, dict[str, str]]]
    """The sentence at which each document starts, and its metadata."""
    tags: list[tuple[int, str, int]]
    """Word index, part of speech and count."""
    notes: Counter[str] = field(default_factory=Counter)
    """What was repaired or dropped."""


def batches(items: Iterable[Item]) -> Iterator[Batch]:
    batch, size = Batch(), 0
    for item in items:
        size += ITEM_CHARACTERS
        if isinstance(item, Document):
            batch.documents.append((len(batch.pieces), item.metadata))
        else:
            raw = not isinstance(item, Tokens)
            if batch.pieces and raw != batch.raw:
                yield batch
                batch, size = Batch(), 0
            batch.raw = raw
            batch.pieces.append(item.text if isinstance(item, Passage) else item)
            size += len(item[0])
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = Batch(), 0
    yield batch


def encode(batch: Batch, options: IngestOptions) -> Encoded:
    """Split first, then fold and tokenise each distinct string once, not at each occurrence."""
    notes: Counter[str] = Counter()
    rule = TokenRule.of(options.language, options.verbatim)
    given = [] if batch.raw else [piece for piece in batch.pieces if isinstance(piece, Tokens)]
    if given:
        texts, first_sentence = pa.array([piece.words for piece in given], pa.large_string()), np.arange(len(given) + 1)
    else:
        texts, first_sentence = _sentences_of(batch, options, notes)
    keep_case = options.keep_case or options.lemmatize  # "Fliegen" and "fliegen" have different lemmas.
    words, tokens, offsets = _tokens_of(texts, batch.raw, rule, keep_case, notes)
    if options.lemmatize:
        lemmas = [rule.fold(lemmatize(word, options.language), options.keep_case) for word in words.to_pylist()]
        merged = pa.array(lemmas, pa.large_string()).dictionary_encode()
        words, tokens = merged.dictionary, merged.indices.to_numpy()[tokens]

    filled = np.diff(offsets) > 0
    notes["sentences with no word, skipped"] += int((~filled).sum())
    kept = filled.copy()
    if given:
        kept &= [not piece.continued for piece in given]
        texts = pa.array([piece.text for piece in given], pa.large_string())
    kept_before = np.concatenate([[0], np.cumsum(kept)])
    return Encoded(
        raw=batch.raw,
        words=words,
        tokens=tokens,
        starts=offsets[:-1][kept],
        texts=texts.filter(pa.array(kept)) if options.text else texts[:0],
        documents=[(int(kept_before[first_sentence[piece]]), data) for piece, data in batch.documents],
        tags=_count_tags(given, tokens, np.diff(offsets)),
        notes=notes,
    )


def _sentences_of(batch: Batch, options: IngestOptions, notes: Counter[str]) -> tuple[pa.Array, NDArray[np.int64]]:
    """The repaired sentences of raw text, and where each piece starts among them."""
    stretches: list[str | Sentence] = []
    firsts, verbatim = [0], options.verbatim
    for piece in batch.pieces:
        if isinstance(piece, str):
            stretches += [piece] if verbatim else repair(piece, notes)
        else:
            stretches += map(Sentence, [piece.text] if verbatim else repair(piece.text, notes, one_sentence=True))
        firsts.append(len(stretches))
    if options.language not in WITH_SENTENCE_RULES:
        note = (
            f"paragraphs split by the sentence rules of English or a related language, as {options.language} has none"
        )
        notes[note] += sum(isinstance(stretch, str) for stretch in stretches)
    sentences, starts = split_all(stretches, options.language)
    return sentences, starts[firsts]


def _tokens_of(
    texts: pa.Array, raw: bool, rule: TokenRule, keep_case: bool, notes: Counter[str]
) -> tuple[pa.Array, NDArray[np.int32], NDArray[np.int64]]:
    """The distinct words, the tokens and the sentences' offsets. An ASCII string is one word already."""
    splitter = Splitter(at_punctuation=raw, lower=not (keep_case or rule.dotless))
    occurrences, bounds = splitter.split(texts)
    strings = splitter.strings()
    plain = pc.string_is_ascii(strings)
    if rule.dotless:
        plain = pc.and_(plain, pc.ascii_is_lower(strings))
    counts, is_other = np.bincount(occurrences, minlength=len(strings)), ~plain.to_numpy(zero_copy_only=False)
    unusual = strings.filter(is_other)
    text = "\n".join([*unusual.to_pylist(), ""])
    if raw:
        found = TOKEN_OR_NEWLINE.findall(rule.fold_raw(text, keep_case))
        for note, pattern in rule.repairs().items():
            notes[note] += int(pc.count_substring_regex(unusual, pattern).to_numpy() @ counts[is_other])
    else:
        found = list(filter(None, rule.fold(text, keep_case).replace("\n", " \n ").split(" ")))
    stream = pa.array(found, pa.large_string())
    is_end = pc.equal(stream, "\n")
    words = pa.concat_arrays([strings.filter(plain), stream.filter(pc.invert(is_end))]).dictionary_encode()

    order = np.argsort(is_other, kind="stable")
    others = np.diff(np.flatnonzero(is_end.to_numpy(zero_copy_only=False)), prepend=-1) - 1
    lengths = np.concatenate([np.ones(len(order) - len(others), np.int64), others])
    spans = np.empty((len(order), 2), np.int32)
    spans[order] = np.stack([np.cumsum(lengths) - lengths, lengths], axis=1)
    tokens = np.empty(counts @ spans[:, 1], np.int32)
    offsets = np.zeros_like(bounds)
    _spell_out(occurrences, bounds, spans, words.indices.to_numpy(), tokens, offsets)
    return words.dictionary, tokens, offsets


@kernel
def _spell_out(
    occurrences: NDArray[np.int32],
    bounds: NDArray[np.int64],
    spans: NDArray[np.int32],
    words: NDArray[np.int32],
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
) -> None:
    """Put each string's words in its place. A span is where they start in `words`, and how many they are."""
    size = 0
    for sentence in range(len(bounds) - 1):
        for string in occurrences[bounds[sentence] : bounds[sentence + 1]]:
            for index in range(spans[string, 1]):
                tokens[size] = words[spans[string, 0] + index]
                size += 1
        offsets[sentence + 1] = size


def _count_tags(
    pieces: list[Tokens], tokens: NDArray[np.int32], lengths: NDArray[np.int64]
) -> list[tuple[int, str, int]]:
    tagged = [piece.tags for piece in pieces if piece.tags]
    if not tagged:
        return []
    splitter = Splitter()
    occurrences, _ = splitter.split(pa.array(tagged, pa.large_string()))
    tags = pa.DictionaryArray.from_arrays(occurrences, splitter.strings())
    words = tokens[np.repeat([bool(piece.tags) for piece in pieces], lengths)]
    counts = pa.table({"word": words, "tag": tags}).group_by(["word", "tag"]).aggregate([([], "count_all")])
    return list(zip(*(counts[name].to_pylist() for name in ("word", "tag", "count_all")), strict=True))
