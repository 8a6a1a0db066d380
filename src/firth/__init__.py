"""Firth: a lab for controlled experiments on word embeddings.

The names here are the public interface; the modules behind them are not. Each is imported on first use.
"""

import importlib
from typing import TYPE_CHECKING

from firth.version import __version__ as __version__

if TYPE_CHECKING:
    from firth.api.demo import demo as demo
    from firth.api.scoring import analogies as analogies
    from firth.api.similarity import similarity as similarity
    from firth.api.studies import ablate as ablate
    from firth.api.studies import compare as compare
    from firth.api.studies import reliability as reliability
    from firth.api.studies import run as run
    from firth.api.studies import write_report as write_report
    from firth.api.views import remove_sentences as remove_sentences
    from firth.api.views import sentences as sentences
    from firth.api.views import strategy_view as strategy_view
    from firth.corpus.ingest import ingest as ingest
    from firth.corpus.store import Corpus as Corpus
    from firth.errors import FirthError as FirthError
    from firth.errors import FirthWarning as FirthWarning
    from firth.errors import InputError as InputError
    from firth.errors import JobsFailed as JobsFailed
    from firth.errors import SettingsError as SettingsError
    from firth.relations.loading import load_relations as load_relations
    from firth.relations.relation import Relation as Relation
    from firth.report.writing import StudyResult as StudyResult
    from firth.studies.designs import Ablation as Ablation
    from firth.studies.designs import Comparison as Comparison
    from firth.studies.designs import Reliability as Reliability
    from firth.studies.twins import run_twins as run_twins
    from firth.trainers.methods import Cbow as Cbow
    from firth.trainers.methods import Glove as Glove
    from firth.trainers.methods import Sgns as Sgns
    from firth.trainers.methods import SvdPpmi as SvdPpmi
    from firth.vectors.reading import load_vectors as load_vectors
    from firth.vectors.vectors import Vectors as Vectors
    from firth.views.view import View as View
else:
    _MODULES = {
        "api.demo": "demo",
        "api.scoring": "analogies",
        "api.similarity": "similarity",
        "api.studies": "ablate compare reliability run write_report",
        "api.views": "remove_sentences sentences strategy_view",
        "corpus.ingest": "ingest",
        "corpus.store": "Corpus",
        "errors": "FirthError FirthWarning InputError JobsFailed SettingsError",
        "relations.loading": "load_relations",
        "relations.relation": "Relation",
        "report.writing": "StudyResult",
        "studies.designs": "Ablation Comparison Reliability",
        "studies.twins": "run_twins",
        "trainers.methods": "Cbow Glove Sgns SvdPpmi",
        "vectors.reading": "load_vectors",
        "vectors.vectors": "Vectors",
        "views.view": "View",
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'firth' has no attribute {name!r}")
        return getattr(importlib.import_module(f"firth.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
