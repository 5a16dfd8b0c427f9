"""Subjects and events."""

from collections.abc import Mapping
from typing import Any, ClassVar

from django.db import models

from console.access.models import Source
from console.common.models import Versioned, without_text

ROOT = "all"
ROOT_ID = "0" * 24


class Subject(Versioned):
    VERSIONED = ("name", "parent_id", "time_zone", "paused", "link_ids", "group_ids")

    ref = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    # Empty means inherited.
    time_zone = models.CharField(max_length=64, default="")
    # Handed to people, with all under it: its turns are blocked and its actions wait.
    paused = models.BooleanField(default=False)
    # The ids from the root down to this subject, each followed by a slash.
    path = models.TextField(db_index=True)
    # Ids, with spaces between. One may be that of a subject that has been erased.
    link_ids = models.TextField(default="", db_index=True)
    group_ids = models.TextField(default="", db_index=True)

    class Meta:
        indexes = [models.Index(fields=["parent", "retired"])]

    # After an update: how many under it were moved, archived or restored with it.
    took_along = 0

    def __str__(self) -> str:
        return self.name

    @property
    def owner_id(self) -> str:
        return self.id

    def values_from(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """Release 1's versions had neither links nor groups."""
        return super().values_from({"link_ids": "", "group_ids": "", **state})

    @property
    def kind(self) -> str:
        return self.ref.partition(":")[0]

    @property
    def lineage(self) -> list[str]:
        """Its own id, then its ancestors', nearest first."""
        return self.path.split("/")[-2::-1]


class Held(Versioned):
    """A versioned thing that sits on a subject and is inherited downwards."""

    # The attributes that could quote a secret, and the lookups that lead to the subjects of the
    # turn that they came from. See `facts.quotes`.
    QUOTING: ClassVar[tuple[str, ...]] = ()
    ORIGINS: ClassVar[tuple[str, ...]] = ()

    subject = models.ForeignKey(Subject, models.PROTECT)

    class Meta:
        abstract = True

    @property
    def owner_id(self) -> str:
        return self.subject_id


class Placed(models.Model):
    """A row that quotes subjects, and keeps where they stood. A later move changes no reader."""

    # Each subject's `path`, with spaces between. One that has moved can have several.
    paths = models.TextField(default="")

    class Meta:
        abstract = True

    def place(self, *paths: str) -> None:
        self.paths = " ".join(dict.fromkeys(" ".join([self.paths, *paths]).split()))

    def paths_of(self, subject_id: str) -> str:
        return " ".join(path for path in self.paths.split() if path.endswith(f"{subject_id}/"))


class Event(Held):
    VERSIONED = ("type", "text", "expires_at")
    QUOTING = ("type", "text")

    type = models.CharField(max_length=64)
    text = models.TextField()
    source = models.ForeignKey(Source, models.PROTECT)
    at = models.DateTimeField()
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["subject", "expires_at"])]

    def __str__(self) -> str:
        return self.type.replace("_", " ")

    def audited(self, state: dict[str, Any]) -> dict[str, Any]:
        return without_text(state)
