"""Texts that the whole install shares, such as a profile's instructions."""

from typing import ClassVar

from console.common.models import Versioned
from console.subjects.models import ROOT_ID


class SharedText(Versioned):
    """It has no subject and can reach every turn, so `quotes` treats it as a text on the root."""

    QUOTING: ClassVar[tuple[str, ...]] = ()

    subject_id = ROOT_ID

    class Meta:
        abstract = True
