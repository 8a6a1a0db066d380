import re

import pytest

import firth
from firth import workers
from firth.engine import session
from firth.methods import costs
from firth.methods.counts.cells import count_cells
from firth.methods.training import Training
from firth.views.view import View
from tests.support import QUICK


def test_a_dry_run_lists_what_the_real_one_does_and_writes_nothing(planted, tmp_path):
    options = QUICK | {"relations": planted[1], "strategies": "remove,replace", "method": "cbow,glove,svd-ppmi"}
    dry = firth.ablate(planted[0], tmp_path / "out", dry_run=True, **options)
    assert not (tmp_path / "out").exists()
    assert [text.split(":")[0] for text in dry.findings] == ["Dry run", "Time", "Memory", "Disk"]
    assert len(dry.table) == 15 and dry.table.to_train.all() and (dry.table.seconds > 0).all()
    real = firth.ablate(planted[0], tmp_path / "out", **options).table
    for column in ("sentences_removed", "sentences_added"):
        assert sorted(filter(None, dry.table[column])) == sorted(filter(None, real[column]))
    again = firth.ablate(planted[0], tmp_path / "out", dry_run=True, seeds=2, **options).table
    assert again.to_train.tolist() == again.model.str.endswith("seed 2").tolist()


def test_the_number_of_cells_is_estimated_well(wikipedia):
    view, method = View.whole(wikipedia), firth.Glove()
    vocabulary = method._vocabulary(view)
    exact = method._counts(Training(view, vocabulary, 1)).nnz
    assert count_cells(view, vocabulary, method.window) == pytest.approx(exact, rel=0.1)


def test_a_model_that_will_not_fit_is_refused_with_settings_that_do(planted, tmp_path, monkeypatch):
    view, method = View.whole(planted[0]), firth.SvdPpmi(dim=8)
    limit = (method._size(view, method._vocabulary(view)).memory + costs.PROCESS_BYTES) // 2
    monkeypatch.setattr(session, "memory_limit", lambda: limit)
    monkeypatch.setattr("firth.methods.method.memory_limit", lambda: limit)
    with pytest.raises(firth.SettingsError, match="needs about") as refusal:
        firth.reliability(planted[0], tmp_path / "out", methods=method)
    assert not (tmp_path / "out").exists()
    with pytest.raises(firth.SettingsError, match="needs about"):
        method.train(view)
    count, words = map(int, re.search(r"--min-count (\d+) or --max-words (\d+)", str(refusal.value)).groups())
    assert len(firth.SvdPpmi(dim=8, min_count=count).train(view)) <= words
    assert len(firth.SvdPpmi(dim=8, max_words=words).train(view)) == words


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/slurm/job", {"slurm/job/memory.max": "max", "slurm/memory.max": "4096"}),
        ("5:cpu:/x\n4:memory:/slurm/job", {"memory/slurm/job/memory.limit_in_bytes": "4096"}),
    ],
)
def test_control_group_limits(tmp_path, membership, files):
    for name, text in {"proc/self/cgroup": membership, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(workers.control_group_limits(tmp_path)) == [4096]


def test_the_default_jobs_respect_cores_and_memory(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 8)
    monkeypatch.setattr(workers, "memory_limit", lambda: 3000)
    assert [workers.workers_for(size) for size in (10, 1000, 5000)] == [8, 3, 1]
