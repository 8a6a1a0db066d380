"""The study as the engine takes it."""

from firth.engine.study import Study
from firth.studies.attribution.design import Design
from firth.studies.attribution.plan import plan
from firth.studies.attribution.report import chapter
from firth.studies.attribution.settings import Attribution

STUDY = Study("Which texts made it so?", Attribution, plan, Design, chapter)
