"""Pairs that were typed with tabs on some lines, and spaces or commas on others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from firth.errors import some, warn
from firth.files import File
from firth.tables.layout import Layout
from firth.tables.rows import Cells, Row

_TAB_BETWEEN = re.compile(r"[^\s,;] *\t\s*[^\s,;]")


class MixedLayout(Layout):
    """A line that lacks the table's delimiter is cut at its own, with a warning: it may be one entry, as New York."""

    def split(self, file: File, lines: Iterator[str]) -> Iterator[Cells]:
        listed = list(lines)
        if any(line.lstrip('" ').startswith(":") for line in listed):  # Sections of questions, which are no pairs.
            return super().split(file, iter(listed))
        tabbed = any(map(_TAB_BETWEEN.search, listed))  # A cut at spaces would hide which lines had none.
        layout = replace(self, delimiters="\t;,", least_cut=0) if tabbed else self
        table = {place: cells for place, cells in Layout.split(layout, file, iter(listed)) if _filled(cells)}
        top = self.top([Row.of(*each) for each in table.items()])
        usual = {_capitals(pair) for cells in table.values() if len(pair := _filled(cells)) == 2}
        # Spaces cut "rome, italy" too, but leave the comma on the word.
        spaced = [line.split() for line in listed if re.fullmatch(r"\s*\S+[,;] +\S+\s*", line)]
        guessed = []
        for place, cells in list(table.items())[top.body if top.named else 0 :]:
            if usual and (len(cells) == 1 or cells in spaced):
                pair = _filled(next(super().split(file, iter([" ".join(cells)])))[1])
                if len(pair) == 2 and _capitals(pair) in usual | {(False, False)}:
                    table[place] = pair
                    guessed.append(f"{pair[0]!r} and {pair[1]!r} ({place})")
        if guessed:
            warn(
                f"{file} has lines without the delimiter of the others. They are read as the pairs {some(guessed)}. "
                "If one is a single entry, give it a partner; if it is a title, start it with '# '."
            )
        return iter(table.items())


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _capitals(pair: Sequence[str]) -> tuple[bool, ...]:
    """A name or a title has capitals where the pairs have none."""
    return tuple(word[0].isupper() for word in pair)
