"""What the commands of review share: the desk, and the workshop behind it."""

from pathlib import Path

from ..audit.restate import RunDay
from ..days.revision import Revision
from ..project import Project
from ..review.access import Person
from ..review.desk import Desk, Workshop


def _runner(project: Project, recon: str) -> RunDay:
    from ..pipelines.runner import Runner

    return Runner(project, recon, []).run


def _workbook(project: Project, revision: Revision) -> None:
    from tieout.checks.workbook import new_edition

    new_edition(project, revision)


def _bundle(project: Project, revision: Revision, target: Path) -> None:
    from ..audit.bundle.writing import write_bundle

    write_bundle(project, [revision.recon], revision.date, revision.date, target)


WORKSHOP = Workshop(_runner, _workbook, _bundle)


def sit_down(project: Project) -> tuple[Desk, Person]:
    return Desk(project, WORKSHOP), Person.declared(project.operator)
