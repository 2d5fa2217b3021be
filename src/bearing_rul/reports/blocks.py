"""What a report is made of: paragraphs, tables and pictures."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Literal, NamedTuple


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1  # the first columns hold words, and the others numbers
    note: str = ""
    bold: Collection[tuple[int, int]] = ()  # cells, by row and column
    stacked: bool = False  # on a narrow page, each row's cells lie below its first

    def text(self, form: Literal["plain", "pipe"]) -> str:
        """For a terminal, or as Markdown. Neither has the title, the note or bold cells."""
        from tabulate import tabulate

        sides = ["left" if place < self.words else "right" for place in range(len(self.columns))]
        lay_out = partial(tabulate, tablefmt=form, colalign=sides, disable_numparse=True)
        if form == "plain":  # as a row, the headings take less width
            return lay_out([self.columns, *self.rows])
        # Without padding, one longer cell does not change every line.
        return re.sub(" +", " ", lay_out(self.rows, self.columns))


class Picture(NamedTuple):
    svg: str
    png: bytes


class Folded(NamedTuple):
    """Closed until the reader opens it."""

    title: str
    blocks: Sequence["Block"]


Block = str | Table | Picture | Folded
