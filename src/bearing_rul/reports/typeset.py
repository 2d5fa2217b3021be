"""Tables as Markdown and as LaTeX, with their titles and notes. Users' text stays text."""

import re

import pandas as pd

from bearing_rul.reports.blocks import Table


def markdown(table: Table) -> str:
    rows = [list(map(markdown_text, row)) for row in table.rows]
    for row, column in table.bold:
        rows[row][column] = f"**{rows[row][column]}**"
    title = f"### {markdown_text(table.title)}"
    parts = [title, table._replace(rows=rows).text("pipe"), markdown_text(table.note)]
    return "\n\n".join(filter(None, parts))


def markdown_text(text: str) -> str:
    """Markdown that shows this very text. An underscore inside a word is no markup."""
    marks = r"[\\`*\[\]<>|&$~]|(?<!\w)_+|_+(?!\w)"
    return re.sub(marks, lambda found: "\\" + "\\".join(found[0]), " ".join(text.split()))


def latex(table: Table) -> str:
    """A float that needs the package booktabs."""
    style = pd.DataFrame(table.rows, columns=table.columns).style.hide()
    style = style.format(escape="latex").format_index(escape="latex", axis="columns")
    for row, column in table.bold:
        style = style.set_properties((row, table.columns[column]), textbf="--rwrap")
    sides = "l" * table.words + "r" * (len(table.columns) - table.words)
    lines = [
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_latex_text(table.title)}}}",
        style.to_latex(column_format=sides, hrules=True).rstrip(),
        rf"\par\smallskip {_latex_text(table.note)}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _latex_text(text: str) -> str:
    """pandas escapes cells only, so the text goes through it as one."""
    style = pd.DataFrame([[text]]).style.hide().hide(axis="columns")
    return style.format(escape="latex").to_string().strip()
