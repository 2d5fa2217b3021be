"""The `bearing-rul` command line. A command's own module is imported only when it runs."""

import argparse
import io
import logging
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from bearing_rul import __version__
from bearing_rul.core.errors import InputError
from bearing_rul.core.iso_classes import parse_iso_class
from bearing_rul.features.kinds import EVERY_KIND
from bearing_rul.reading.durations import parse_duration
from bearing_rul.runtime.exit import exit_with_message
from bearing_rul.runtime.garbage import collect_less_often

T = TypeVar("T")


def main(argv: list[str] | None = None) -> None:
    collect_less_often()
    argv = sys.argv[1:] if argv is None else argv
    arguments = parser(argv).parse_args(argv)
    _write_any_name()
    logging.basicConfig(format="%(message)s")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    with exit_with_message():
        import_module(f"bearing_rul.commands.{arguments.command}").main(arguments)


def _write_any_name() -> None:
    """Output that is redirected on Windows would be in a code page that lacks most letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def parser(argv: list[str]) -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="bearing-rul",
        description="Remaining useful life of rolling bearings from vibration.",
        formatter_class=argparse.RawDescriptionHelpFormatter,  # never wraps the version's path
    )
    version = f"{__version__} from {Path(__file__).resolve().parent}".replace("%", "%%")
    top.add_argument("--version", action="version", version=version)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, *, table: bool = False, typeset: bool = False
    ) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary)
        if table:
            formats = ["table", "csv", "json", *(["markdown", "latex"] if typeset else [])]
            text = "default: a table at a terminal, CSV when piped"
            own.add_argument("--format", choices=formats, type=str.lower, help=text)
        return own

    model = "a saved model, such as models/forecaster; by default the built-in one"
    horizon = "also give the probability of failure within this time, such as 2h"

    predict = command("predict", "remaining life for each reading of a bearing", table=True)
    predict.add_argument("model", type=Path, nargs="?", metavar="MODEL", help=model)
    predict.add_argument("--horizon", type=_duration, metavar="TIME", help=horizon)
    text = "the bearing's L10 life, such as 20000h: gives hours before any sign of wear"
    predict.add_argument("--rated-life", type=_duration, metavar="TIME", help=text)

    diagnose = command(
        "diagnose", "vibration levels and the faulty part; needs no model", table=True
    )
    text = "the shaft's speed, to within 10 %%; not needed if the file holds it"
    diagnose.add_argument("--rpm", type=_rpm, metavar="N", help=text)
    bearing = diagnose.add_mutually_exclusive_group()
    bearing.add_argument(
        "--geometry",
        metavar="BALLS,BALL_MM,PITCH_MM[,ANGLE_DEG]",
        help="the bearing's dimensions, such as 8,7.92,34.55",
    )
    text = "in place of --geometry: the fault frequencies, in multiples of shaft speed"
    bearing.add_argument("--orders", metavar="OUTER,INNER,BALL_SPIN,CAGE", help=text)
    text = "for ISO 20816-3 zones: 1-rigid, 1-flexible, 2-rigid or 2-flexible"
    diagnose.add_argument("--iso-class", type=_iso_class, metavar="CLASS", help=text)
    output = diagnose.add_mutually_exclusive_group()
    text = "judge each file in PATH by itself, whatever its name, length and rate"
    output.add_argument("--unrelated", action="store_true", help=text)
    text = "draw the envelope spectrum with each part's markers, as .png, .svg or .pdf"
    output.add_argument("--plot", type=_picture, metavar="FILE", help=text)

    features = command("features", "the feature table of one bearing", table=True)
    features.add_argument("--kind", choices=EVERY_KIND, type=str.lower, default="emd")

    command("inspect", "how a recording is read, and where each fact comes from", table=True)

    report = command("report", "a fleet ranked by risk, as a table and a page", table=True)
    report.add_argument("fleet", type=Path, metavar="FLEET_YAML")
    report.add_argument("--model", type=Path, help=model)
    report.add_argument("--out", type=Path, required=True, metavar="FILE.html")
    report.add_argument(
        "--horizon", type=_duration, metavar="TIME", help="the time that risk means"
    )
    text = "judge the fleet as it was then; default: now"
    report.add_argument("--as-of", metavar="DATE", help=text)
    text = "exit with status 3 if any bearing has this advice, or a more urgent one"
    report.add_argument("--fail-on", choices=["act", "plan"], type=str.lower, help=text)
    text = "send each worsening once to this Apprise URL; default: $BEARING_RUL_NOTIFY"
    report.add_argument("--notify", action="append", metavar="URL", help=text)

    init = command("init", "make a pipeline project, ready for dvc repro")
    init.add_argument("folder", type=Path, metavar="DIR")
    results = command("results", "the ranking of this project's last run", table=True, typeset=True)
    compare = command("compare", "one variant's paired gain over another", table=True)
    compare.add_argument("variant", metavar="VARIANT")
    compare.add_argument("other", metavar="OTHER")
    text = "rmse, mae, mse, pinball or rise_pinball; default: the first that both have"
    compare.add_argument("--measure", type=str.lower, help=text)
    for reader in (results, compare):
        text = "a folder that `publish` wrote, in place of the last run"
        reader.add_argument("--from", dest="folder", type=Path, metavar="DIR", help=text)
        reader.add_argument("--protocol", type=str.lower, help="only this one; default: each")
    command("experiments", "this project's DVC experiments, one row each", table=True)
    command("publish", "copy the last run's results to docs/results/<dataset>-<budget>/")
    gate = command("gate", "compare the results with a git revision's; fail if they are worse")
    gate.add_argument("base", metavar="REVISION")
    text = "pass a change that you made on purpose, as the gate's report names it"
    gate.add_argument("--accept", action="append", default=[], metavar="CHANGE", help=text)
    command("track", "send this project's results to the current MLflow store")
    ui = command("ui", "open the MLflow UI on this project's runs")
    ui.add_argument("--port", type=int, default=5000)
    # The reading options import pydantic, which takes three times as long as all of `--help`.
    for name in {"predict", "diagnose", "features", "inspect"}.intersection(argv):
        _add_recording(commands.choices[name])
    return top


def _add_recording(command: argparse.ArgumentParser) -> None:
    from bearing_rul.reading.options import OPTIONS, flag_of, key_of

    text = "a snapshot file, a trend table, a folder of either, or a fleet.yaml"
    command.add_argument("path", type=Path, metavar="PATH", help=text)
    text = "which bearing of a fleet or a trend table to read"
    command.add_argument("--bearing", metavar="NAME", help=text)
    text = "ignore a fleet.yaml that describes PATH"
    command.add_argument("--no-fleet", action="store_true", help=text)
    group = command.add_argument_group(
        "reading", "for what the files do not state; PHM2012 and XJTU-SY folders need none"
    )
    for name, field in OPTIONS.items():
        text = str(field.description).replace("%", "%%")
        action = "append" if name in ("stops", "events") else "store"
        flag = flag_of(key_of(name))
        group.add_argument(flag, action=action, dest=name, metavar=field.title, help=text)


def _duration(text: str) -> float:
    return _parsed(parse_duration, text)


def _rpm(text: str) -> float:
    from bearing_rul.reading.values import parse_rpm

    return _parsed(parse_rpm, text)


def _iso_class(text: str) -> str:
    return _parsed(parse_iso_class, text)


def _picture(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"expected a .png, .svg or .pdf file, got {text!r}")
    return Path(text)


def _parsed(parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
