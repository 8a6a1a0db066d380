"""The study as the engine takes it."""

from firth.engine.study import Study
from firth.studies.ablation.design import Design
from firth.studies.ablation.plan import plan
from firth.studies.ablation.report import chapter
from firth.studies.ablation.settings import Ablation

STUDY = Study("Which text taught the model this?", Ablation, plan, Design, chapter)
