"""Commands on corpora. Each function declares a command's flags and returns what runs it."""

from pathlib import Path
from typing import Any

import firth
from firth.cli.arguments import Handler, Options, Parser, add_corpus, add_json, add_output, add_settings
from firth.cli.terminal import Terminal
from firth.corpus.options import IngestOptions
from firth.corpus.source import Source


def ingest(parser: Parser) -> Handler:
    parser.add_argument("source", nargs="+", type=Path, metavar="PATH", help="files, folders or zips")
    add_output(parser, "CORPUS", "the store's folder")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes (default: one for each core)")
    add_json(parser)
    add_settings(parser, "reading", IngestOptions)

    def run(options: Options, terminal: Terminal) -> None:
        _describe(firth.ingest(**options, progress=terminal.progress).info(), terminal)

    return run


def info(parser: Parser) -> Handler:
    add_corpus(parser)
    add_json(parser)

    def run(options: Options, terminal: Terminal) -> None:
        with Source.of(options["corpus"], options).opened(terminal.progress) as corpus:
            _describe(corpus.info(), terminal)

    return run


def export(parser: Parser) -> Handler:
    add_corpus(parser)
    add_output(parser, "FILE", "the text file; it is compressed if its name ends in .gz, .bz2, .xz or .zst")

    def run(options: Options, terminal: Terminal) -> None:
        source = Source.of(options["corpus"], options)
        source.protect(options["output"])
        with source.opened(terminal.progress) as corpus:
            corpus.export(options["output"])
        terminal.say(f"Wrote {options['output']}")

    return run


def _describe(info: dict[str, Any], terminal: Terminal) -> None:
    if terminal.as_json:
        terminal.json(info)
        return
    terminal.say(
        ", ".join(f"{info[size]:,} {size}" for size in ("documents", "sentences", "tokens", "words")), "bold"
    )
    terminal.say(
        f"Sentence length: median {info['median_sentence_length']:g}, "
        f"longest {info['longest_sentence_length']:,}"
    )
    options = info["options"]
    terminal.say(f"Language {options['language']}; {'case kept' if options['keep_case'] else 'lower-cased'}")
    for title, key in (("Metadata", "columns"), ("Tags", "tags")):
        if info[key]:
            terminal.say(f"{title}: {', '.join(info[key])}")
    for note, count in info["notes"].items():
        terminal.say(f"{count:>9,} {note}")
    terminal.say("Sample sentences:")
    for sample in info["samples"]:
        terminal.say(f"  {sample['text']}")
        terminal.say(f"    {' '.join(sample['tokens'])}", "dim")
