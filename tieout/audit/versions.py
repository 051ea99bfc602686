"""Rules over time: the versions, what each has governed, and how two differ in meaning."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from ..days.history import History, recons_of
from ..days.opened import stored_rules
from ..errors import HumanError, Refusal
from ..project import Project
from ..rulebook.rules import Rules
from ..rulebook.versions import Rulebook, load_rules, version_files


@dataclass(frozen=True)
class Version:
    effective: date
    state: str
    """`unused`, `in use`, `edited` (since its days were published), `deleted` or `invalid`."""
    rule_hash: str | None
    """As its newest day pinned it, or else of the file."""
    days: list[date]


def versions_of(project: Project, recon: str) -> Iterator[Version]:
    files, used = version_files(project.root, recon), History(project.store, recon).terms_used()
    for effective in sorted({*files, *(date.fromisoformat(row.rule_version) for row in used)}):
        under = [row for row in used if row.rule_version == str(effective)]
        try:
            now = load_rules(files[effective], project.root).hash if effective in files else None
            state = "edited" if any(row.rule_hash != now for row in under) else "in use" if under else "unused"
        except Refusal:
            now, state = None, "invalid"
        pinned = under[-1].rule_hash if under else now
        yield Version(effective, state if effective in files else "deleted", pinned, [row.date for row in under])


def as_published(project: Project, recon: str, day: date) -> Rules:
    """The rules that governed a published day or, for the date of a version, its first day."""
    used = History(project.store, recon).terms_used()
    found = [row for row in used if row.date == day] or [row for row in used if row.rule_version == str(day)]
    if not found:
        raise HumanError(f"{day} is neither a published day of {recon}, nor a version that has governed one.")
    return stored_rules(project.store.objects, found[0].rules)


def start_version(project: Project, recon: str, effective: date | None) -> Path:
    """A copy, comments and all, of the version that would govern that day. With no day, a draft of the newest."""
    rulebook = Rulebook(project.root, recon)
    source = rulebook.files[rulebook.version_on(effective or date.max)]
    target = rulebook.files.get(effective) if effective else None
    target = target or source.with_name(f"{effective or 'draft'}.yaml")
    if target.exists():
        raise HumanError(f"{target.relative_to(project.root)} already exists. Edit it, or remove it first.")
    return shutil.copyfile(source, target)


def recon_of_files(project: Project, *files: Path | str | None) -> str | None:
    """The reconciliation in whose folder of rules one of these files lies, if any."""
    names = recons_of(project)
    return next((name for file in files if file and (name := Path(file).parent.name) in names), None)


def find_file(project: Project, recon: str, given: Path) -> Path:
    for path in (given, project.root / given, project.root / "rules" / recon / given):
        if path.is_file():
            return path.resolve()
    raise HumanError(f"There is no file {given}, here or in rules/{recon}. `tieout rules new` starts a draft.")


def differences(old: Rules, new: Rules) -> Iterator[tuple[str, str | None, str | None]]:
    """Each setting that differs, with both values. Defaults and lookup tables are filled in; layout does not count."""
    one, other = (rules.model_dump(mode="json") | {"scope": list(rules.walls)} for rules in (old, new))
    for path, was, now in _apart("", one, other, old.meaning, new.meaning):
        yield path.lstrip("."), _shown(was), _shown(now)


def _apart(path: str, one: Any, other: Any, stated_one: Any, stated_other: Any) -> Iterator[tuple[str, Any, Any]]:
    """Something that only one version has is shown as it is stated, without its defaults."""
    if isinstance(one, dict) and isinstance(other, dict):
        steps: dict[Any, str] = {key: f"{path}.{key}" for key in one | other}
    elif all(isinstance(each, list) and all(isinstance(item, dict) for item in each) for each in (one, other)):
        steps = {place: f"{path}[{place + 1}]" for place in range(max(len(one), len(other)))}
    else:
        if one != other:
            yield path, stated_one or one, stated_other or other
        return
    for key, inner in steps.items():
        yield from _apart(inner, *(_part(whole, key) for whole in (one, other, stated_one, stated_other)))


def _part(whole: Any, key: Any) -> Any:
    return (dict(enumerate(whole)) if isinstance(whole, list) else whole or {}).get(key)


def _shown(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
