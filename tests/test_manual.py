"""The manual's examples run, and its reference is complete."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import firth
from firth.cli import COMMANDS
from firth.engine.settings import BESIDE_A_STUDY
from firth.methods.listed import training_names
from firth.studies import STUDIES, study_named
from tests.support import read_file

ROOT = Path(__file__).parent.parent


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def commands(text):
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.startswith("firth ")]


@pytest.mark.usefixtures("unsaved_figures")
def test_the_tutorial_runs_and_the_demo_finds_what_it_planted(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed, names = [], {}
    for language, text in blocks("docs/tutorial.md"):
        if language == "toml":
            Path("neighbours.toml").write_text(text)
        elif language == "python":
            exec(text, names)
        else:
            printed += [cli(*arguments).out for arguments in commands(text)]
    assert "“changed”" in names["pairs"].findings[0]
    exec(dict(blocks("docs/studies.md"))["python"], own := {"__name__": "__main__"})
    assert own["result"].tables["trends"].high[0] < 0
    exec(blocks("docs/studies.md")[0][1], own)
    assert set(own["result"].table.method) == {"fasttext"} and own["result"].table.reliability.between(0, 1).all()
    assert len(printed) == 11 and names["result"].table.word[0] == "changed"

    assert "synthetic" in printed[0] and printed[0].splitlines()[-1].strip().startswith("firth ablate ")
    recall = pd.read_csv("firth-demo/ablate/results.csv").groupby(["relation", "strategy"]).recall_at_1.mean()
    assert min(recall["separate-contexts"].min(), recall["co-occurrence-only", "default"]) > 0.8
    assert recall["co-occurrence-only", "remove"] < 0.2
    verdicts = pd.read_csv("firth-demo/ablate/verdicts.csv").verdict.tolist()
    assert verdicts == ["at most a small effect", "depends on the shared sentences"]
    assert pd.read_csv("firth-demo/reliability/results.csv").method.nunique() == 3
    assert pd.read_csv("firth-demo/compare/results.csv").query("q_value < 0.05").word.tolist() == ["changed"]
    trends = pd.read_csv("firth-demo/associate/trends.csv").set_index("probe")
    assert trends.high["changed:former"] < 0 < trends.low["changed:latter"] and trends.q_value["thinned:latter"] > 0.05
    assert sorted(pd.read_csv("firth-demo/attribute/results.csv").document[:3]) == [7, 23, 41]
    assert pd.read_csv("firth-demo/attribute/probes.csv").top.tolist() == ["borne out"]
    assert "synthetic" in Path("firth-demo/ablate/report.html").read_text().split("<figure>")[0]


def test_the_readmes_commands_are_planned_on_real_text(cli, wikipedia, novels, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my-texts").symlink_to(wikipedia.path)
    Path("my-novels").symlink_to(novels.path)
    listed = [arguments for _, text in blocks("README.md") for arguments in commands(text)]
    assert len(listed) == 5
    for arguments in listed:
        assert "would be trained" in cli(*arguments, "--dry-run", "--dim", 4, "--max-words", 2000).out


def test_the_reference_names_everything(tmp_path):
    page = (ROOT / "docs/reference.md").read_text()
    options = [
        *training_names(),
        *BESIDE_A_STUDY,
        *(name for study in STUDIES for name in study_named(study).settings.model_fields),
    ]
    names = [*options, *firth.__all__, *(f"firth {name}" for name in [*COMMANDS, *STUDIES])]
    assert [name for name in names if not re.search(rf"[`\[]{name}\b", page)] == []
    (tmp_path / "study.toml").write_text(blocks("docs/reference.md")[0][1])
    assert [source.name for source in read_file(tmp_path / "study.toml").corpora] == ["news", "novels"]
