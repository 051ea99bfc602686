"""`tieout eval`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import PROJECT, named_folder
from ..tables import FORMAT, print_rows

if TYPE_CHECKING:
    from ...evaluation.score import Score

COLUMNS = ("model", "kind", "cause", "items", "proved", "wrongly_proved", "unresolved", "tokens")


@click.command("eval")
@click.option("--seed", type=int, default=1, show_default=True, help="Picks the built-in set's figures.")
@click.option("--each", type=click.IntRange(1, 1000), default=3, show_default=True, help="Items of each kind.")
@click.option(
    "--answers",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Score your own published days: a CSV file of recon, date, break_id and cause.",
)
@click.option("--mistakes", is_flag=True, help="Score the explanations that your reviewers overturned.")
@click.option("--no-model", is_flag=True, help="Do not ask the model that tieout.yaml names.")
@FORMAT
@PROJECT
def command(
    project: Path | None, seed: int, each: int, answers: Path | None, mistakes: bool, no_model: bool, form: str
) -> None:
    """Score the trace on breaks with known causes, without the model and, if one is set, with it.

    Nothing is published. The exit status is 1 if any cause was proved wrongly.
    """
    from ...evaluation.score import score_answers, score_mistakes, score_planted
    from ...learning.mistakes import mistakes as mistake_book
    from ...project import Project
    from ...settings import load_settings
    from ..running import progress

    if answers and mistakes:
        raise click.UsageError("Give --answers or --mistakes, not both.")
    root = named_folder(project) or Path()
    model = None if no_model else load_settings(root).model
    models = [None, model] if model else [None]
    with progress("Scoring"):
        if mistakes:
            scores = score_mistakes(Project(root), mistake_book(Project(root).store), models)
        else:
            scores = score_answers(Project(root), answers, models) if answers else score_planted(seed, each, models)
    names = [each.name if each else "none" for each in models]
    print_rows(form, COLUMNS, [(name, *row) for name, score in zip(names, scores, strict=True) for row in _rows(score)])
    for note in dict.fromkeys(note for score in scores for note in score.notes):
        click.echo(f"Note: {note}", err=True)
    if wrong := sum(tally.wrongly_proved for score in scores for tally in score.by_kind.values()):
        click.echo(f"Wrongly proved: {wrong:,}.", err=True)
        click.get_current_context().exit(1)


def _rows(score: "Score") -> list[tuple[object, ...]]:
    tallies = score.by_kind | {("all causes", "any"): score.total(False), ("all decoys", "nothing"): score.total(True)}
    return [
        (kind, cause, n.items, n.proved, n.wrongly_proved, n.unresolved, score.tokens if cause == "any" else None)
        for (kind, cause), n in tallies.items()
    ]
