"""A real scheduler and two workers, each a process of its own, on the loopback interface."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import Client

import firth
from firth.engine import cluster
from tests.support import assert_same_results, in_new_process, wait_until


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    common = ["--scheduler-file", folder / "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *common], cwd=folder)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--memory-limit", "4GB") for _ in range(2)]
        wait_until((folder / "scheduler.json").exists)
        client = stack.enter_context(Client(scheduler_file=str(folder / "scheduler.json"), set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, json.loads((folder / "scheduler.json").read_text())["address"], workers


def test_workers_that_see_another_store_or_none_are_refused(dask, planted, tmp_path):
    client, corpus = dask[0], planted[0]
    cluster.check_workers(client, tmp_path, {corpus.path: corpus.digest})
    with pytest.raises(firth.SettingsError, match="sees another corpus"):
        cluster.check_workers(client, tmp_path, {corpus.path: "another digest"})
    with pytest.raises(firth.SettingsError, match="under the same paths"):
        cluster.check_workers(client, tmp_path, {tmp_path / "not-shared": corpus.digest})
    assert cluster.job_memory(client) == 4e9


def test_a_client_from_python_stays_open(dask, long_study, tmp_path):
    folder = shutil.copytree(long_study[1], tmp_path / "copy")
    shutil.rmtree(next(folder.glob("results/*")))
    firth.run(long_study[0], folder, scheduler=dask[0])
    assert_same_results(folder, long_study[1])
    assert dask[0].status == "running"


def test_a_later_round_runs_on_the_workers(dask, years, tmp_path):
    study = firth.Comparison(by="year", split=1900, permutations=20, dim=8)
    firth.run(study, tmp_path / "there", corpus=years, scheduler=dask[0], report=False)
    firth.run(study, tmp_path / "here", corpus=years, jobs=1, report=False)
    assert any(tmp_path.glob("there/results/*/evidence-*"))
    assert_same_results(tmp_path / "there", tmp_path / "here")


def test_a_worker_killed_in_mid_study_changes_no_result(dask, long_study, tmp_path):
    client, address, workers = dask
    with ThreadPoolExecutor(1) as background:
        running = background.submit(in_new_process, "run", long_study[0], "-o", tmp_path, "--scheduler", address)
        wait_until(lambda: running.done() or (any(tmp_path.glob("results/*")) and all(client.processing().values())))
        workers[0].kill()
        assert len(list(tmp_path.glob("results/*"))) < 9
        running.result()
    assert len(client.nthreads()) == 1
    assert_same_results(tmp_path, long_study[1])


def test_jobs_and_a_scheduler_do_not_go_together(cli, long_study, tmp_path):
    arguments = "run", long_study[0], "-o", tmp_path / "out", "--jobs", 2, "--scheduler", "tcp://127.0.0.1:1"
    assert "each say where the jobs run" in cli(*arguments, status=2).err
