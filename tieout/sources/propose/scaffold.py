"""A new project's folder: the proposed rules, the first two files in their inbox, and the schema for editors."""

import filecmp
import re
import shutil
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ...errors import HumanError, Refusal, RuleError
from ...rulebook.calendar import Calendar
from ...rulebook.versions import RECON_NAME
from ..formats import PACKED
from .proposal import Proposal, date_in, propose
from .rule_file import SCHEMA_FILE, rule_file
from .sample import Sample, take_sample
from .schema import rules_schema

STARTER = Path(__file__).parent / "starter"
EXAMPLE_FILES = STARTER / "ledger.csv", STARTER / "bank.csv"
_DATE_FORMS = [joint.join(f"%{part}" for part in order) for order in ("Ymd", "dmY", "mdY") for joint in ("", *"-_.")]
_WEEKDAYS = Calendar(weekend=(5, 6))


@dataclass(frozen=True)
class Started:
    recon: str
    day: date
    rule_file: Path
    inbox: tuple[str, str]
    """Where each side's files go, with `{date}` in place of the day."""
    undecided: list[str]
    """What a person must choose before the day can run."""


def start_project(
    root: Path,
    files: tuple[Path, Path],
    settings: tuple[dict[str, str], dict[str, str]],
    today: date,
    recon: str | None = None,
    day: date | None = None,
) -> Started:
    """Add a reconciliation to a folder. Nothing is written unless all can be, and nothing is overwritten."""
    names = _side_names(files)
    recon = recon or "-".join(names)
    if not RECON_NAME.fullmatch(recon):
        raise RuleError("Name the reconciliation with letters, digits, `-` and `_` only.")
    if any((root / "rules" / recon).glob("*")):
        raise HumanError(f"{root / 'rules' / recon} already exists. Edit it, remove it, or choose another --name.")
    if day and not _WEEKDAYS.is_business_day(day):
        raise RuleError(f"{day} falls on a weekend. Choose a weekday, and set `calendar: daily` later if you need it.")
    proposal = propose(_sample("left", files[0], settings[0], today), _sample("right", files[1], settings[1], today))
    day = day or _first_day(proposal, files, today)

    places = [_place(f"inbox/{name}", file, day) for name, file in zip(names, files, strict=True)]
    (left, _), (right, _) = places
    copies = {root / copy: file for (_, copy), file in zip(places, files, strict=True)}
    for copy, file in copies.items():
        if copy.exists() and not filecmp.cmp(copy, file, shallow=False):
            raise HumanError(f"{copy} already holds another file. Move it, or rename {file.name}.")
    rules = root / "rules" / recon / f"{day}.yaml"
    text = rule_file(proposal, names, (left, right))
    for copy, file in (copies | {root / "tieout.yaml": STARTER / "tieout.yaml"}).items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists():
            shutil.copyfile(file, copy)
    if not (root / ".gitignore").exists():
        (root / ".gitignore").write_text("# Financial records stay out of version control.\ninbox/\nout/\n.tieout/\n")
    rules.parent.mkdir(parents=True, exist_ok=True)
    (root / "rules" / SCHEMA_FILE).write_text(rules_schema(), encoding="utf-8")
    rules.write_text(text, encoding="utf-8")
    undecided = [
        f"`{key}` for {name}" for name, side in zip(names, proposal.sides, strict=True) for key in side.undecided
    ]
    return Started(recon, day, rules, (left, right), undecided)


def _sample(side: str, file: Path, settings: dict[str, str], today: date) -> Sample:
    try:
        return take_sample(file, settings, today)
    except Refusal as refusal:
        if not (wanted := re.search(r"`(encoding|sheet|member|records|format|balance_check)\b", str(refusal))):
            raise
        raise type(refusal)(f"{refusal}\nHere, give that as --{side}-setting {wanted[1]}=VALUE.") from None


def _side_names(files: tuple[Path, Path]) -> tuple[str, str]:
    """The first words of each file's name, or else of its folder's, less any date."""
    for names in ([file.name.partition(".")[0] for file in files], [file.resolve().parent.name for file in files]):
        left, right = ("_".join(re.findall("[a-z]{2,}", name.lower())[:2])[:30] for name in names)
        if left and right and left != right:
            return left, right
    return "left", "right"


def _place(folder: str, file: Path, day: date) -> tuple[str, str]:
    """The source's path, and this file's. A name that holds the day is kept, so that later files need no renaming."""
    around = {form: re.split(rf"(?<!\d){re.escape(format(day, form))}", file.name) for form in _DATE_FORMS}
    fitting = [form for form, parts in around.items() if len(parts) == 2]
    if len(fitting) != 1 or re.search(r"[\[\]{}*?]", file.name):
        return f"{folder}/{{date}}{_extension(file)}", f"{folder}/{day}{_extension(file)}"
    # Other long numbers are times and serial numbers, which will differ tomorrow.
    before, after = (re.sub(r"\d\d(?:[-_.:]?\d\d+)+", "*", part) for part in around[fitting[0]])
    slot = "{date}" if fitting[0] == "%Y-%m-%d" else f"{{date:{fitting[0]}}}"
    return f"{folder}/{before}{slot}{after}", f"{folder}/{file.name}"


def _extension(file: Path) -> str:
    suffixes = file.suffixes[-2:] if file.suffix.lower() in PACKED else file.suffixes[-1:]
    return "".join(suffix for suffix in suffixes if re.fullmatch(r"\.[A-Za-z0-9]{1,8}", suffix)).lower()


def _first_day(proposal: Proposal, files: tuple[Path, Path], today: date) -> date:
    """The date in the files' names, or else the last that they hold: a business day, and none still to come."""
    named = [day for file in files if (day := date_in(file.name))]
    day = max(named, default=proposal.latest or today)
    last = _WEEKDAYS.shift(today, -1)
    return last if day >= last else _WEEKDAYS.shift(_WEEKDAYS.shift(day, -1), 1)
