"""What the benchmarks share: arguments, text of a given size, cores, timing and the result table."""

import argparse
import json
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import psutil
from llvmlite.binding import get_host_cpu_name
from threadpoolctl import threadpool_limits

from firth.corpus.ingest import ingest
from firth.corpus.store import Corpus, is_store
from firth.relations.relation import Relation

T = TypeVar("T")


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("corpus", type=Path, help="raw text or a corpus store")
    return arguments


def load(corpus: Path, folder: Path) -> Corpus:
    return Corpus(corpus) if is_store(corpus) else ingest(corpus, folder / "whole")


def first_tokens(corpus: Corpus, tokens: int | None, folder: Path) -> tuple[Corpus, Path]:
    """The corpus's first sentences, as a store for Firth and as the same tokens in a file for its peers."""
    path = folder / f"first-{tokens}.txt"
    if not path.exists():
        corpus.write_sentences(path, (corpus.offsets[:-1] < (tokens or len(corpus.tokens))).astype("uint8"))
        ingest(path, path.with_suffix(""), format="tokens", text=False)
    return Corpus(path.with_suffix("")), path


def write_questions(relations: Sequence[Relation], path: Path) -> str:
    """In the format of the Google file, which gensim's evaluator reads."""
    with path.open("w", encoding="utf-8") as out:
        for relation in relations:
            print(":", relation.name, file=out)
            for given, asked in relation.questions:
                print(*relation.pairs[given], *relation.pairs[asked], file=out)
    return str(path)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Hold this thread, all that it starts, and BLAS to the same few cores. This needs Linux."""
    process = psutil.Process()
    allowed = process.cpu_affinity()
    if count > len(allowed):
        raise SystemExit(f"This benchmark needs {count} cores, and may use {len(allowed)}.")
    process.cpu_affinity(allowed[-count:])
    try:
        with threadpool_limits(count):
            yield
    finally:
        process.cpu_affinity(allowed)


def timed(work: Callable[..., T], *arguments: object, **options: object) -> tuple[T, float]:
    """The result, and the seconds on the wall clock."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return result, time.perf_counter() - start


def watched(*arguments: object) -> dict[str, float]:
    """Run a command of Firth's: its seconds on the wall clock, and the peak resident memory of all its processes."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "firth", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"firth {arguments[0]} failed with status {process.returncode}.")
    return {"seconds": time.perf_counter() - start, "gigabytes": peak / 1e9}


def show(**figures: object) -> None:
    rounded = {name: round(value, 4) if isinstance(value, float) else value for name, value in figures.items()}
    print(json.dumps(rounded), flush=True)


def show_machine(*packages: str) -> None:
    versions = {package: version(package) for package in ("firth", "numba", "numpy", *packages)}
    show(cpu=get_host_cpu_name(), python=platform.python_version(), **versions)
