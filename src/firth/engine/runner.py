"""Running jobs: in this process, in a local pool, or on any executor that shares the study folder."""

import tempfile
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from traceback import format_exception

from firth.base.errors import FirthError, NoRoom, writing
from firth.base.progress import Progress, listening, tell
from firth.base.temporary import own_name
from firth.base.workers import local_pool
from firth.engine.folder import StudyFolder
from firth.engine.jobs import Job

_POLL_SECONDS = 0.25
_WORKER_DIED = "Its process was killed, most often for lack of memory. Try fewer --jobs or a higher --min-count."


@dataclass
class Heartbeat:
    """A job's progress as a small file, which reaches the runner from any process or machine.

    The runner deletes the file's folder when it stops, and the next beat then ends the job.
    """

    path: Path
    last: float = 0.0

    def __call__(self, task: str, done: float, total: float) -> None:
        if time.monotonic() - self.last > _POLL_SECONDS:
            self.last = time.monotonic()
            try:
                with writing(self.path.parents[1]):
                    self.path.write_text(f"{done / total:.4f}")
            except FileNotFoundError:
                raise FirthError(f"Its worker does not see {self.path.parents[1]}. Use a shared folder.") from None

    def share_done(self) -> float:
        with suppress(OSError, ValueError):  # Not yet written, or being written.
            self.last = float(self.path.read_text())
        return self.last


@dataclass(frozen=True)
class Failure:
    cause: str
    traceback: str = ""
    refused: bool = False
    """Whether it lies in the input or the settings, and not in the machine."""

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        refused = isinstance(error, FirthError)
        cause = str(error) if refused or isinstance(error, NoRoom) else f"{type(error).__name__}: {error}"
        if isinstance(error, MemoryError):
            cause = "It ran out of memory. Try fewer --jobs or a higher --min-count."
        return cls(cause, "".join(format_exception(error)), refused)


def attempt(job: Job, folder: StudyFolder, keep_models: bool, progress: Progress) -> Failure | None:
    """One job's fault must not stop the rest."""
    try:
        with listening(progress):
            tell("Starting")  # Fails at once where the result could not be stored.
            job.perform(folder, keep_models)
    except Exception as error:
        return Failure.of(error)
    return None


class Runner:
    """Does one round of jobs after another, and collects the failures by job label. Closing it ends its workers."""

    def __init__(self, folder: StudyFolder, keep_models: bool) -> None:
        self.folder, self.keep_models = folder, keep_models
        self.failures: dict[str, Failure] = {}
        self._pools, self._stack = dict[int, Executor](), ExitStack()

    def close(self) -> None:
        self._pools.clear()
        self._stack.close()

    def _pool(self, workers: int) -> Executor:
        """It stays for the next round, since a worker takes seconds to start."""
        if workers not in self._pools:
            self.close()
            self._pools[workers] = self._stack.enter_context(local_pool(workers))
        return self._pools[workers]

    def run(
        self, jobs: Sequence[Job], planned: int, progress: Progress, workers: int, executor: Executor | None
    ) -> None:
        queue, self._finished, self._count = deque(jobs), 0, len(jobs)
        self._tell = partial(progress, f"Running {len(jobs)} of {planned} jobs")
        if queue:
            self._report(0)
        if executor is not None:
            lost = self._drain(executor, queue, len(queue))
            for job in [*lost, *queue]:
                self._finish(job, Failure("The executor or the cluster stopped before this job was done."))
        elif min(workers, len(queue)) <= 1:
            for job in queue:
                self._finish(job, attempt(job, self.folder, self.keep_models, self._report_own))
        else:
            self._run_locally(queue, min(workers, len(queue)))

    def _run_locally(self, queue: deque[Job], workers: int) -> None:
        """A killed process takes its pool down, so the jobs lost with it are tried again one at a time."""
        while queue:
            for job in self._drain(self._pool(workers), queue, workers):
                self.close()
                with local_pool(1) as pool:
                    if self._drain(pool, deque([job]), 1):
                        self._finish(job, Failure(_WORKER_DIED))

    def _drain(self, executor: Executor, queue: deque[Job], at_once: int) -> list[Job]:
        """Run the queue until it is empty or the executor breaks; returns the jobs lost in that case."""
        running: dict[Future[Failure | None], tuple[Job, Heartbeat]] = {}
        lost: list[Job] = []
        with tempfile.TemporaryDirectory(prefix=own_name(), dir=self.folder.path, ignore_cleanup_errors=True) as beats:
            try:
                while running or (queue and not lost):
                    while queue and not lost and len(running) < at_once:
                        job = queue.popleft()
                        path = Path(beats) / str(len(queue))
                        try:
                            work = partial(attempt, job, self.folder, self.keep_models, Heartbeat(path))
                            running[executor.submit(work)] = job, Heartbeat(path)
                        except Exception:  # Each kind of executor has its own for being broken or closed.
                            lost.append(job)
                    for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                        job, _ = running.pop(future)
                        error = BrokenExecutor() if future.cancelled() else future.exception()
                        if isinstance(error, BrokenExecutor):
                            lost.append(job)
                        else:
                            self._finish(job, Failure.of(error) if error else future.result())
                    self._report(sum(beat.share_done() for _, beat in running.values()))
            finally:
                for future in running:
                    future.cancel()
        return lost

    def _finish(self, job: Job, failure: Failure | None) -> None:
        self._finished += 1
        if failure is not None:
            self.failures[job.label] = failure
        self._report(0)

    def _report_own(self, task: str, done: float, total: float) -> None:
        self._report(done / total)

    def _report(self, under_way: float) -> None:
        self._tell(self._finished + under_way, self._count)
