"""The gate's judgement of a run, in Markdown."""

import re
from collections.abc import Sequence
from math import expm1, isnan

from bearing_rul.evaluation.gate import Comparison
from bearing_rul.evaluation.gate_findings import Judgement
from bearing_rul.reports.blocks import Table

TRAILER = "Gate-Accept"
MOST_NAMED = 5


def markdown(judged: Judgement) -> str:
    """What fails comes first, and what moved within its limit is folded away."""
    parts = [_findings(judged), _advice(judged.to_accept), *_scores(judged)]
    return "\n\n".join(filter(None, parts))


def code(text: str) -> str:
    """A name as inert text, also inside a table."""
    return "`" + re.sub(r"[`|\s]", " ", text) + "`"


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(map(code, names[:MOST_NAMED])) + more


def _findings(judged: Judgement) -> str:
    lines = []
    if judged.leaks:
        fits = [f"{leak.fit.as_posix()}: {', '.join(leak.bearings)}" for leak in judged.leaks]
        lines.append(f"- **A fit trained on a bearing that it scored**: {some(fits)}")
    for finding in judged.findings:
        lines.append(f"- {_stressed(finding.text, finding.names, judged)}: {some(finding.details)}")
    return "\n".join(lines)


def _stressed(text: str, names: tuple[str, ...], judged: Judgement) -> str:
    if not names:
        return text
    return f"{text} (accepted)" if judged.accepts(names) else f"**{text}**"


def _advice(names: list[str]) -> str:
    if not names:
        return ""
    return (
        f"If it is meant, name each to `--accept`, or put this line in a commit's message: "
        f"{code(f'{TRAILER}: ' + ', '.join(names))}"
    )


def _scores(judged: Judgement) -> list[str]:
    failing, notable, folded = [], [], []
    for score in judged.scores:
        if score.names and not judged.accepts(score.names):
            failing.append(score)
        elif score.verdict not in ("", "new"):
            notable.append(score)
        elif score.pair.before != score.pair.after:
            folded.append(score)
    parts = [_table(failing + notable, judged)] if failing or notable else []
    if folded:
        title = f"{len(folded)} scores are new, or moved within their limits"
        parts.append(
            f"<details><summary>{title}</summary>\n\n{_table(folded, judged)}\n\n</details>"
        )
    results = {(s.protocol, s.subject) for s in judged.scores if not s.is_family}
    same = results - {(s.protocol, s.subject) for s in failing + notable + folded}
    return [*parts, f"{len(same)} of {len(results)} results are unchanged."]


def _table(scores: list[Comparison], judged: Judgement) -> str:
    columns = ["protocol", "variant", "verdict", "score", "base", "now", "change", "limit"]
    return Table("", columns, [_row(score, judged) for score in scores], words=4).text("pipe")


def _row(score: Comparison, judged: Judgement) -> list[str]:
    verdict = _stressed(score.verdict, score.names, judged)
    if score.lost_to:
        verdict += f", no longer beats {code(score.lost_to)}"
    values = ["" if isnan(value) else f"{value:.4f}" for value in score.pair[:2]]
    move = (
        [f"{expm1(score.pair.log_ratio):+z.0%}", f"{score.limit:.0%}"] if all(values) else ["", ""]
    )
    return [code(score.protocol), code(score.subject), verdict, score.measure, *values, *move]
