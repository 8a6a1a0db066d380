"""Commands that run studies."""

import json
from typing import TYPE_CHECKING

import firth
from firth.cli.arguments import Handler, Options, Parser, add_corpus, add_json, add_output, add_settings, add_training
from firth.cli.terminal import Terminal
from firth.studies.designs import Ablation, Reliability, Study

if TYPE_CHECKING:
    from firth.report.writing import StudyResult


def demo(parser: Parser) -> Handler:
    parser.add_argument("-o", "--output", metavar="DIR", help="(default: firth-demo)")
    _add_jobs(parser)

    def run(options: Options, terminal: Terminal) -> None:
        terminal.say("In this synthetic corpus, only the relation co-occurrence-only needs its pairs in one sentence.")
        for name, result in firth.demo(**options, progress=terminal.progress).items():
            terminal.say()
            terminal.say(f"firth {name}", "bold underline")
            _show(result, terminal)
        terminal.say()
        terminal.say("Now on your own text:")
        terminal.say("  firth ablate YOUR_TEXT_FOLDER -o out", "bold")

    return run


def ablate(parser: Parser) -> Handler:
    return _study_command(parser, Ablation)


def reliability(parser: Parser) -> Handler:
    return _study_command(parser, Reliability)


def report(parser: Parser) -> Handler:
    parser.add_argument("path", metavar="DIR", help="a study folder, finished or not")
    add_json(parser)
    return lambda options, terminal: _show(firth.write_report(options["path"]), terminal)


def _study_command(parser: Parser, kind: type[Study]) -> Handler:
    add_settings(parser, "study", kind)
    _add_execution(parser)
    add_training(parser, kind.training_defaults)
    add_corpus(parser)

    def run(options: Options, terminal: Terminal) -> None:
        from firth.api.studies import shorthand

        corpus, output = options.pop("corpus"), options.pop("output")
        _show(shorthand(kind, corpus, output, options | {"progress": terminal.progress}), terminal)

    return run


def _add_jobs(parser: Parser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="models trained at once (default: one for each core)")


def _add_execution(parser: Parser) -> None:
    add_output(parser, "DIR", "the study's folder; results that it already holds are reused")
    _add_jobs(parser)
    parser.add_argument(
        "--keep-models", action="store_true", help="keep every model's vectors, not only the baseline's"
    )
    add_json(parser)


def _show(result: "StudyResult", terminal: Terminal) -> None:
    if terminal.as_json:
        terminal.json(json.loads(result.table.to_json(orient="records", double_precision=15)))
    else:
        terminal.show(result._summary)
        terminal.say(f"Report: {result.report}")
