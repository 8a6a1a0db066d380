"""Commands that train and query vectors."""

import json
from argparse import BooleanOptionalAction
from contextlib import suppress
from pathlib import Path

import firth
from firth.base.errors import check_positive
from firth.base.output import check_writable, lies_in, write_json
from firth.base.settings import take_options
from firth.base.wording import number, percent
from firth.cli.arguments import Handler, Options, add_json, add_output, add_settings, add_training
from firth.cli.parser import Parser
from firth.cli.terminal import Terminal
from firth.report.blocks import Column, Table, labels
from firth.vectors.vectors import is_binary


def train(parser: Parser) -> Handler:
    from firth.cli.corpora import Text, add_text
    from firth.methods.listed import METHODS, configure, training_names, training_options

    add_output(parser, "FILE", "word2vec format: binary for .bin, text for .txt or .vec")
    parser.add_argument("--method", default="cbow", help=f"{', '.join(METHODS)} (default: cbow)")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="(default: 1)")
    threads = "more than 1 makes cbow and sgns lock-free and so not repeatable (default: 1)"
    parser.add_argument("--threads", type=int, default=1, metavar="N", help=threads)
    add_json(parser)
    add_training(parser, training_options({}, METHODS))
    add_text(parser)

    def run(options: Options, terminal: Terminal) -> None:
        (method,) = configure([options["method"]], take_options(options, training_names()))
        output, text = options["output"], Text(options)
        is_binary(output)
        check_positive(threads=options["threads"])
        for path in (output, f"{output}.json"):
            text.source.protect(path)
            check_writable(path)
        if (checkpoint := getattr(method, "checkpoint", None)) and lies_in(output, checkpoint):
            raise firth.SettingsError(f"{output} is part of the checkpoint that is being read. Write somewhere else.")
        _check_record(Path(f"{output}.json"))
        with text.opened(terminal) as view:
            vectors = method.train(view, seed=options["seed"], threads=options["threads"])
        if "view" in vectors.training:
            vectors.training["view"]["description"] = text.summary
        vectors.save(output)
        write_json(Path(f"{output}.json"), vectors.training)
        if terminal.as_json:
            terminal.json(vectors.training | {"words": len(vectors)})
            return
        for epoch, loss in enumerate(vectors.training.get("losses", ()), 1):
            terminal.say(f"Epoch {epoch}: loss {number(loss, '#.4g')}")
        terminal.say(f"Wrote {len(vectors):,} vectors to {output}, and how they were made to {output}.json")
        if not vectors.training.get("repeatable", True):
            terminal.say("This run is not repeatable: its threads updated the vectors without locks.")

    return run


def _check_record(path: Path) -> None:
    """The user named only the vectors' file, and so did not ask for this one to be replaced."""
    with suppress(ValueError, AttributeError, RecursionError):
        if not path.exists() or json.loads(path.read_bytes()).keys() >= {"firth", "method", "seed"}:
            return
    raise firth.SettingsError(
        f"{path} is a file of your own, and Firth needs that name to say how the vectors were made. Move it, or give "
        "the vectors another name."
    )


def _add_vectors(parser: Parser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help="a word2vec, fastText .vec or GloVe file, or a table")
    parser.add_argument("--limit", type=int, metavar="N", help="read only the file's first N rows")
    parser.add_argument("--encoding", metavar="E", help="the vector file's encoding (default: utf-8)")
    header = "whether the vector file starts with a header (default: told by its look)"
    parser.add_argument("--header", action=BooleanOptionalAction, help=header)
    add_json(parser)


def _load(options: Options) -> "firth.Vectors":
    return firth.load_vectors(options.pop("vectors"), **take_options(options, ["limit", "encoding", "header"]))


def neighbors(parser: Parser) -> Handler:
    _add_vectors(parser)
    parser.add_argument("words", nargs="+", metavar="WORD")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="neighbours of each word (default: 10)")

    def run(options: Options, terminal: Terminal) -> None:
        vectors = _load(options)
        found = {word: vectors.neighbors(word, options["top"]) for word in options["words"]}
        if terminal.as_json:
            terminal.json(found)
            return
        for word, nearest in found.items():
            rows = [[neighbour, number(cosine, ".3f")] for neighbour, cosine in nearest]
            terminal.table(Table("", word, [*labels("neighbour"), Column("cosine")], rows))

    return run


def analogies(parser: Parser) -> Handler:
    _add_vectors(parser)
    add_settings(parser, "questions", firth.Ablation, ["relations", "only", "solver", "keep_inputs", "any_answer"])
    parser.add_argument("--exact-case", action="store_true", help="match words only in the questions' own letter case")

    def run(options: Options, terminal: Terminal) -> None:
        relations = firth.load_relations(options.pop("relations", "builtin"), options.pop("only", ()))
        table = firth.analogies(_load(options), relations, **options)
        if terminal.as_json:
            terminal.json_rows(table)
            return
        scores = table[table.columns[-4:]]
        rows = [
            [row.relation, number(row.questions), number(row.answered), *map(percent, scores.loc[row.Index])]
            for row in table.itertuples()
        ]
        answered = table.answered.sum()
        overall = scores.mul(table.answered, axis=0).sum() / (answered or float("nan"))
        rows.append(["all questions", number(table.questions.sum()), number(answered), *map(percent, overall)])
        columns = [*labels("relation"), *map(Column, ("questions", "answered", "R@1", "R@10", "R@50", "MRR"))]
        caption = "Recall and mean reciprocal rank, in percent of the questions whose words are all known"
        terminal.table(Table("", caption, columns, rows, [len(rows) - 1]))

    return run


def similarity(parser: Parser) -> Handler:
    _add_vectors(parser)
    described = "WordSim-353, SimLex-999, MEN, a table of word, word and score, or a folder of these"
    parser.add_argument("files", nargs="+", metavar="FILE", help=described)

    def run(options: Options, terminal: Terminal) -> None:
        from firth.api.scoring import score_ratings
        from firth.relations.ratings import load_ratings

        datasets = load_ratings(options["files"])
        table = score_ratings(_load(options), datasets)
        if terminal.as_json:
            terminal.json_rows(table)
            return
        rows = [
            [name, number(pairs), number(covered), percent(coverage), *(number(each, ".3f") for each in correlations)]
            for name, pairs, covered, coverage, *correlations in table.itertuples(index=False)
        ]
        columns = [*labels("dataset"), *map(Column, ("pairs", "covered", "coverage %", "Spearman", "Pearson"))]
        terminal.table(Table("", "Correlation of cosine and rating, over the covered pairs", columns, rows))

    return run
