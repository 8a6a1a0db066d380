"""The training loop of CBOW and skip-gram."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.draws import key_of
from firth.errors import SettingsError
from firth.trainers import cbow, skipgram
from firth.trainers.methods import Cbow, Run, Word2Vec
from firth.trainers.negative_sampling import Model, empty_group
from firth.trainers.noise import chances, noise_tables
from firth.trainers.schedule import Batch, Epoch, Text, batches, empty_batch, places
from firth.trainers.simd import Matrix, aligned_rows

FINAL_RATE = 1e-4


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """min(1, sqrt(t/f) + t/f) for a word of relative frequency f, as in word2vec and gensim."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio))


def prepare(settings: Word2Vec, run: Run) -> tuple[Model, Text]:
    view, vocabulary = run.view, run.vocabulary
    counts = view.word_counts[vocabulary.ids]
    keep = np.zeros(len(vocabulary.rows), np.uint32)
    keep[vocabulary.ids] = chances(keep_probabilities(counts, settings.sample))
    model = Model(
        vocabulary.start_vectors(settings.dim, 1 / settings.dim, run.seed, "word"),
        aligned_rows(len(vocabulary) + 1, settings.dim),
        noise_tables(view.reference.word_counts[vocabulary.ids], counts, settings.noise_exponent),
        settings.negatives,
    )
    return model, Text(view.corpus.tokens, view.corpus.offsets, view.repeats, vocabulary.rows, keep)


def epoch_plan(settings: Word2Vec, seed: int, epoch: int, sentences: int) -> Epoch:
    """The rate falls linearly over all epochs."""
    rates = np.linspace(settings.rate, min(settings.rate, FINAL_RATE), settings.epochs + 1)
    sharing = cbow.SHARING if isinstance(settings, Cbow) and settings.share_negatives else 1
    keys = key_of(seed, "order", epoch), key_of(seed, "draws", epoch)
    return Epoch(*keys, places(sentences), float(rates[epoch]), float(rates[epoch + 1]), settings.window, sharing)


def batch_kernel(settings: Word2Vec, model: Model) -> Callable[[Model, Batch, int], tuple[float, int]]:
    """The kernel for these settings, with scratch space of its own."""
    group = empty_group(model, max(2 * settings.window + 1, cbow.SHARING))
    if isinstance(settings, Cbow):
        scratch = cbow.empty_scratch(settings.dim, settings.window, settings.negatives)
        return partial(cbow.train_cbow, group=group, scratch=scratch)
    return partial(skipgram.train_shared if settings.share_negatives else skipgram.train_unshared, group=group)


def fit(settings: Word2Vec, run: Run) -> tuple[Matrix, dict[str, Any]]:
    """With several threads the updates are lock-free, and so not repeatable."""
    model, text = prepare(settings, run)
    longest = run.view.corpus.description["longest_sentence_length"]
    untrained_loss = (1 + settings.negatives) * math.log(2)
    stopped = threading.Event()

    def work(epoch: int, thread: int) -> tuple[float, int]:
        plan = epoch_plan(settings, run.seed, epoch, len(text.repeats))
        batch, train = empty_batch(longest), batch_kernel(settings, model)
        loss, examples = 0.0, 0
        for size, done in batches(text, plan, batch, thread, run.threads):
            batch_loss, batch_examples = train(model, batch, size)
            loss, examples = loss + batch_loss, examples + batch_examples
            if stopped.is_set() or not math.isfinite(loss):
                break
            if thread == 0:
                run.progress(f"Training {settings.name}", epoch + done, settings.epochs)
        return loss, examples

    losses: list[float | None] = []
    with ThreadPoolExecutor(run.threads) as pool:
        try:
            for epoch in range(settings.epochs):
                others = [pool.submit(work, epoch, thread) for thread in range(1, run.threads)]
                loss, examples = np.sum([work(epoch, 0), *(other.result() for other in others)], axis=0)
                if not loss <= 2 * untrained_loss * examples:
                    raise settings.diverged(epoch)
                losses.append(float(loss / examples) if examples else None)
        finally:
            stopped.set()
    if not any(loss is not None for loss in losses):
        raise SettingsError("No sentence kept two words to train on. Use more text, a lower --min-count or --sample 0.")
    if not np.isfinite(model.word_vectors).all():
        raise settings.diverged(settings.epochs - 1)
    run.progress(f"Training {settings.name}", settings.epochs, settings.epochs)
    return model.word_vectors[:, : settings.dim], {"losses": losses, "repeatable": run.threads == 1}
