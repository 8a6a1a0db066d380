"""The study as the engine takes it."""

from firth.engine.study import Study
from firth.studies.association.design import Design
from firth.studies.association.plan import plan
from firth.studies.association.report import chapter
from firth.studies.association.settings import Association

STUDY = Study("How close are these words?", Association, plan, Design, chapter)
