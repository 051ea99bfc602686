"""What Dagster loads: the project that `TIEOUT_PROJECT` names, or else the current folder."""

import logging
import os
from pathlib import Path

import dagster as dg

from tieout.assets.stage import Recon, group_of
from tieout.days.history import recons_of
from tieout.errors import Refusal, RuleError
from tieout.project import Project

from .build import build, describe


@dg.definitions
def definitions() -> dg.Definitions:
    project = Project(Path(os.environ.get("TIEOUT_PROJECT", ".")), os.environ.get("TIEOUT_OPERATOR"))
    recons: dict[str, Recon] = {}
    for name in recons_of(project):
        try:
            if twin := recons.get(group_of(name)):
                raise RuleError(f"Dagster cannot tell its name from {twin.name}. Rename one.")
            recons[group_of(name)] = describe(project, name)
        except Refusal as refusal:  # one new reconciliation's mistake must not stop the others
            logging.getLogger("tieout").error("%s is left out. %s", name, refusal)
    return build(project, recons.values())
