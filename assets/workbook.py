"""Workbook: the day, for a controller to sign."""

import dagster as dg

from tieout.checks.workbook import new_edition, reopen
from tieout.days.history import History
from tieout.days.revision import Attachment
from tieout.errors import Refusal, SystemFault
from tieout.masking import mask
from tieout.project import Project
from tieout.reports.workbook import behind_their_partners, issue_workbook
from tieout.reports.workbook.issuing import copy_whole

from .handover import Traced, published
from .stage import Events, Recon, governed_by, masked, reported, stop_if_blocked

CHECKS = {"workbook_reopens": "The workbook opens again, and its totals and stored results are the day's."}


def workbook_asset(recon: Recon) -> dg.AssetsDefinition:
    key, said = recon.key("workbook"), "The workbook for sign-off: cover, summary, breaks, inputs, rules and checks."

    @dg.multi_asset(
        name=f"{recon.group}_workbook",
        specs=[recon.spec("workbook", deps=[recon.key("trace")], description=said, kinds={"excel"})],
        check_specs=recon.checks(("workbook",), CHECKS),
    )
    @masked
    def asset(context: dg.AssetExecutionContext, project: dg.ResourceParam[Project]) -> Events:
        checkpoints, history = recon.checkpoints(context, project), History(project.store, recon.name)
        with checkpoints.step("workbook") as step:
            checkpoints.load("trace", Traced)
            step.plan, revision = published(checkpoints)
            kept = history.latest(revision, "workbook")
            edition = restored(project, kept) if kept else issue_workbook(project, revision)
            checks = [reopen(project, revision, edition)]
            yield from stop_if_blocked(key, checks, SystemFault)
            step.status = "kept" if kept else "done"
            if not kept:
                history.attach(revision, edition, project.operator, step.elapsed_ms)
        for behind in behind_their_partners(project, revision):
            try:
                new_edition(project, behind)
            except Refusal as refusal:  # this day is done, whatever has become of another's file
                context.log.warning(mask(f"The workbook of {behind.recon} lacks the latest three-way: {refusal}"))
        where = {"workbook": dg.MetadataValue.path(project.root / edition.body["path"])}
        yield dg.MaterializeResult(
            metadata=where | governed_by(project, step.plan, revision.pins.left, revision.pins.right)
        )
        yield from reported(key, checks)

    return asset


def restored(project: Project, edition: Attachment) -> Attachment:
    """Put back any file of the edition that has gone from the project. One that is there may have been signed."""
    for path, name in edition.body["files"].items():
        target = (project.root / path).resolve()
        if not target.exists() and target.is_relative_to(project.out.resolve()):
            copy_whole(project.store.objects.checked_path(name), target)
    return edition
