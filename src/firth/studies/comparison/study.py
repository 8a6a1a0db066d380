"""The study as the engine takes it."""

from firth.engine.study import Study
from firth.studies.comparison.plan import Design, plan
from firth.studies.comparison.report import chapter
from firth.studies.comparison.settings import Comparison

STUDY = Study("Did these words change, or is it noise?", Comparison, plan, Design, chapter)
