"""The benchmarks run, and give the peers the same work. Their times are not looked at."""

import json
import subprocess
import sys
from pathlib import Path

from tests.planted import write_demo_inputs

RUN = Path(__file__).parents[1] / "benchmarks/run.py"


def test_firth_and_gensim_answer_the_same_questions(tmp_path):
    text, relations = write_demo_inputs(tmp_path)
    options = ["--relations", relations[0], "--only", "word2vec", "analogies", "--methods", "cbow", "--threads", "1"]
    done = subprocess.run([sys.executable, RUN, text, *options], capture_output=True, text=True, check=True)
    _, *rows = map(json.loads, done.stdout.splitlines())
    assert [row["program"] for row in rows] == ["firth", "gensim"] * 2
    assert len({row["answered"] for row in rows}) == 1
    assert rows[2]["right"] == rows[3]["right"] > 0
