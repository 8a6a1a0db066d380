"""The UMBC WebBase corpus: a paragraph a line, as word_TAG with the Penn Treebank's tags and escapes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from firth.corpus.items import Document, Item, Reading
from firth.corpus.readers.tagged import SentenceBuilder, Token, bad_line, token

_STRING = re.compile(r"\S+", re.ASCII)  # The tagger keeps "1 1/2" whole by a no-break space.
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPE = re.compile(r"\\([/*])|-[LR][RSC]B-")


def read_umbc(reading: Reading) -> Iterator[Item]:
    """A sentence ends at a sentence-final tag, and with its line."""
    sentence = SentenceBuilder(reading)
    with reading.file.text(reading.options.encoding) as stream:
        yield Document({})
        for number, line in enumerate(stream, 1):
            tokens = list(map(_parse, _STRING.findall(line)))
            if untagged := sum(not each.tag for each in tokens):
                if 2 * untagged > len(tokens):
                    raise bad_line(reading, number, line, "words with tags, as in dog_NN")
                reading.notes["tokens with no tag"] += untagged
            for each in tokens:
                yield from sentence.add(each, ends_sentences=True)
            yield from sentence.end()


@lru_cache(maxsize=1 << 16)
def _parse(string: str) -> Token:
    form, _, tag = string.rpartition("_")
    if not (form and tag):
        form, tag = string, ""
    return token(_ESCAPE.sub(lambda escape: escape[1] or _BRACKETS[escape[0]], form), None, tag)
