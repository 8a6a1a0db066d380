"""The study as the engine takes it."""

from firth.engine.study import Study
from firth.studies.reliability.plan import Design, plan
from firth.studies.reliability.report import chapter
from firth.studies.reliability.settings import Reliability

STUDY = Study("Would another run give the same neighbours?", Reliability, plan, Design, chapter)
