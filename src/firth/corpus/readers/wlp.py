"""The word, lemma and part-of-speech files of COHA, COCA and their kin, as the lines of a vertical file."""

import itertools
import re
from collections.abc import Iterable, Iterator

from firth.corpus.items import Reading

TEXT_MARK = re.compile(r"(?P<numbers>(?:\d+\t){0,2})(?:@@|##)(?P<id>\d+) *(?:[\t\r\n]|$)")
"""Some releases put the numbers of the text and of the token before each word."""
SHORTEST_GAP = 3
"""Ten @ stand for ten words that were removed for copyright, and fewer at the end of a text."""
_PARAGRAPH_MARKS = {"<p>", "<P>", "</p>", "<h>", "#", "q!"}
Line = tuple[int, str]


def as_vertical(lines: Iterable[Line], numbers: int, reading: Reading) -> Iterator[Line]:
    """`numbers` columns come before the word. They are dropped, unless --columns names them."""

    def word(line: Line) -> str:
        return line[1].split("\t", numbers + 1)[: numbers + 1][-1].strip()

    for form, same in itertools.groupby(lines, word):
        run = list(same)
        if mark := TEXT_MARK.match(form):
            reading.notes["@@ or ## ids, each taken as the start of a document"] += 1
            yield run[0][0], f'<text id="{mark["id"]}">'
        elif form == "@" and len(run) >= SHORTEST_GAP:
            reading.notes["runs of @ for removed text, each taken as a sentence end"] += 1
            yield run[0][0], "<p>"
        elif form in _PARAGRAPH_MARKS:
            reading.notes["paragraph marks, dropped"] += len(run)
            yield run[0][0], "<p>"
        else:
            for number, line in run:
                cells = line if reading.options.columns else line.split("\t", numbers)[-1]
                yield number, cells.replace("\0", "")  # A zero byte stands for a missing lemma or tag.
