"""A user's project: a folder of rules, settings and a store, and the person who acts on it."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from .errors import HumanError
from .settings import FILE, Settings, from_environment, load_settings
from .store import Store

STORE = ".tieout"


class Project:
    def __init__(self, root: Path, operator: str | None = None) -> None:
        self.root = root.resolve()
        self.operator = operator or getpass.getuser()
        self.is_rehearsal = False
        if not any((self.root / mark).exists() for mark in ("rules", STORE, FILE)):
            raise HumanError(
                f"{self.root} is not a Tieout project: it has no rules folder and no store. "
                "Give --project DIR, or start one with `tieout init` or `tieout demo`."
            )

    @property
    def out(self) -> Path:
        return self.root / ("out/preview" if self.is_rehearsal else "out")

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.root)

    @cached_property
    def store(self) -> Store:
        where = self.settings.store
        return Store.open(self.root / STORE, from_environment(where.files), from_environment(where.records))

    @contextmanager
    def rehearsal(self, recon: str) -> Iterator["Project"]:
        """This project with a throw-away copy of one reconciliation's history, and no model."""
        with self.store.rehearsal(recon) as store:
            copy = Project(self.root, self.operator)
            copy.store, copy.settings = store, self.settings.model_copy(update={"model": None})
            copy.is_rehearsal = True
            yield copy
