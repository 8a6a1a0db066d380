"""Project Gutenberg's header and licence, which are the same in every book and no part of any."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

LONGEST_HEADER = 600
"""Lines."""
_START = re.compile(r"\s*\*{3} ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG", re.IGNORECASE)
_END = re.compile(r"\s*\*{3} ?END OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG", re.IGNORECASE)
_CLOSING_LINE = re.compile(r"\s*End of (?:the |this )?Project Gutenberg", re.IGNORECASE)
_SKIPPED = "lines of Project Gutenberg's header and licence, skipped"


def without_boilerplate(head: list[str], rest: Iterator[str], notes: Counter[str]) -> Iterator[str]:
    """The lines between each START and END mark, or all lines if `head` has no START mark."""
    lines = itertools.chain(head, rest)
    if not any(map(_START.match, head[:LONGEST_HEADER])):
        yield from lines
        return
    inside = False
    for line in lines:
        if _START.match(line):
            inside = True
            notes[_SKIPPED] += 1
            while line.strip() and not line.rstrip().endswith("*"):  # A long title wraps.
                line = next(lines, "")
                notes[_SKIPPED] += 1
            yield "\n"
        elif not inside or _END.match(line):
            inside = False
            notes[_SKIPPED] += 1
        elif _CLOSING_LINE.match(line):  # It may close only one volume of several.
            while line.strip() and not _END.match(line):
                notes[_SKIPPED] += 1
                line = next(lines, "")
            inside = not _END.match(line)
        else:
            yield line
