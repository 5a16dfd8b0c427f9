"""Conversations and turns."""

from functools import cached_property
from typing import Any, cast

from django.db import models

from assembly.catalogue import Catalogue
from assembly.explain.usage import Usage
from assembly.messages import Json
from assembly.render.masking import Masker
from audit import traces
from audit.models import Trace
from console.common.models import Job, JobState, Row, Versioned, without_text
from console.profiles.models import Profile
from console.subjects.models import Placed, Subject


class Conversation(Row):
    CACHED = False

    profile = models.ForeignKey(Profile, models.PROTECT, db_index=False)
    # The caller's id for it.
    name = models.CharField(max_length=200)
    # Its first turn's first subject. State can be written before there is one.
    subject = models.ForeignKey(Subject, models.PROTECT, null=True)
    opened_by = models.CharField(max_length=24)
    turns = models.PositiveIntegerField(default=0)
    # Whether it has any state or actions, which spares most turns two queries.
    has_state = models.BooleanField(default=False)
    # The keys of the case facts that a hand-off brought, with spaces between.
    handed = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["profile", "name"], name="one_conversation")]

    def __str__(self) -> str:
        return self.name

    @property
    def owner_id(self) -> str:
        return self.id


class State(Versioned, Placed):
    VERSIONED = ("written", "trust")
    CACHED = False

    conversation = models.ForeignKey(Conversation, models.PROTECT, db_index=False)
    key = models.CharField(max_length=100)
    # The value as JSON. It is text so that its keys keep their order.
    written = models.TextField()
    trust = models.CharField(max_length=16)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "key"], name="one_state")]

    def __str__(self) -> str:
        return self.key

    @property
    def owner_id(self) -> str:
        return self.conversation_id

    @property
    def absent(self) -> bool:
        return super().absent or self.retired

    def audited(self, state: dict[str, Any]) -> dict[str, Any]:
        return without_text({"text": state["written"], "retired": state["retired"]})


class Sighting(models.Model):
    """When a conversation first sent a tool result, which is what its lifetime runs from."""

    id = models.CharField(primary_key=True, max_length=32)
    conversation = models.ForeignKey(Conversation, models.CASCADE)
    at = models.DateTimeField()


class Status(models.TextChoices):
    QUEUED = "queued"
    READY = "ready"
    BLOCKED = "blocked"
    FAILED = "failed"


class Turn(Job, Placed):
    TASK = "turns.assemble"
    QUEUE = "live"
    LEASE_SECONDS = 15
    DEADLINE_SECONDS = 20
    WHEN_TOO_SLOW = "That is a turn's deadline. Send less in its messages, results and passages."
    FORMAT = 1
    CACHED = False

    profile = models.ForeignKey(Profile, models.PROTECT, db_index=False)
    conversation = models.ForeignKey(Conversation, models.PROTECT, null=True, db_index=False)
    number = models.PositiveIntegerField(default=1)
    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False)
    other_subjects = models.ManyToManyField(Subject, related_name="+")
    caller_id = models.CharField(max_length=24)
    caller = models.CharField(max_length=200)
    playground = models.BooleanField(default=False)
    # What the caller sent, as JSON. It is emptied once the trace holds it.
    payload = models.TextField()
    blocked = models.BooleanField(default=False)
    # Whether a person has dealt with its question, if nothing answered it.
    attended = models.BooleanField(default=False)
    trace = models.OneToOneField(Trace, models.PROTECT, null=True)

    # Set on this copy when too many callers are waiting for a picker already.
    crowded = False
    # Kept on this copy by `queries.masker_of`, which takes milliseconds to make it.
    masker: Masker | None = None

    class Meta(Job.Meta):
        # Turns are always read in order of id, so no list has to sort.
        indexes = [
            *Job.Meta.indexes,
            models.Index(fields=["profile", "id"]),
            models.Index(fields=["conversation", "id"]),
            models.Index(fields=["subject", "id"]),
        ]

    def __str__(self) -> str:
        return f"The request of turn {self.id}"

    @property
    def status(self) -> Status:
        if self.state == JobState.DONE:
            return Status.BLOCKED if self.blocked else Status.READY
        return Status.FAILED if self.state == JobState.FAILED else Status.QUEUED

    @property
    def owner_id(self) -> str:
        return self.conversation_id or self.subject_id

    @cached_property
    def summary(self) -> traces.Summary | None:
        return traces.summary_of(self.trace) if self.trace else None

    @cached_property
    def contents(self) -> traces.Contents:
        """Unmasked, and only if there is a summary."""
        return traces.contents_of(cast(Trace, self.trace))

    @cached_property
    def catalogue(self) -> Catalogue:
        return traces.catalogue_of(self.summary) if self.summary else Catalogue()

    @property
    def erased(self) -> bool:
        """Or expired."""
        return self.state == JobState.DONE and self.summary is None

    @cached_property
    def request(self) -> Json | None:
        """Unmasked. `queries.answer_for` decides who sees it."""
        return traces.request_of(self.summary) if self.summary else None

    @cached_property
    def subjects(self) -> list[Subject]:
        return [self.subject, *self.other_subjects.all()]


class Outcome(Row):
    """What the model replied. A turn has several if a reply was held back and asked for again."""

    CACHED = False

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="outcomes")
    at = models.DateTimeField()
    model = models.CharField(max_length=200)
    reply = models.TextField()
    # The values that the request did not hold, each as [kind, text]. They go with the reply.
    flags = models.JSONField(default=list)
    flagged = models.BooleanField()
    # Whether it is the turn's last reply, and says that the agent does not know.
    does_not_know = models.BooleanField(default=False)
    # Whether it broke off, as when the caller left in the middle of a stream.
    cut_short = models.BooleanField(default=False)
    input_tokens = models.BigIntegerField(null=True)
    cached_tokens = models.BigIntegerField(default=0)
    cache_write_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(
                fields=["turn"], condition=models.Q(does_not_know=True), name="does_not_know"
            )
        ]

    @property
    def usage(self) -> Usage | None:
        counts = (self.cached_tokens, self.cache_write_tokens, self.output_tokens)
        return None if self.input_tokens is None else Usage(self.input_tokens, *counts)


class Reply(Row):
    """What the gateway keeps of a reply for later requests. It is erased and expires with it."""

    FORMAT = 1
    CACHED = False

    format = models.PositiveSmallIntegerField(default=FORMAT)
    outcome = models.ForeignKey(Outcome, models.CASCADE, related_name="+")
    # A digest of the key that asked, and of the response's id or one of its calls.
    handle = models.CharField(max_length=64, db_index=True)
    # For a response, the id of the first in its chain of `previous_response_id`.
    thread = models.CharField(max_length=24, default="", db_index=True)
    # JSON, as `gateway/replies.py` writes it.
    content = models.TextField()


class Find(Row):
    """A search of subjects that was made for a turn. It is erased and expires with it."""

    FORMAT = 1
    CACHED = False

    format = models.PositiveSmallIntegerField(default=FORMAT)
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="finds")
    at = models.DateTimeField()
    # The request's body, as JSON.
    asked = models.TextField()
    # The subjects' ids, with spaces between, so that nothing of one outlasts its erasure.
    found = models.TextField()

    class Meta:
        ordering = ["id"]


class Result(models.TextChoices):
    READ = "read"
    REPEATED = "repeated"
    NO_WORDS = "no_words"
    NO_SUBJECT = "no_subject"
    TURNED_OFF = "turned_off"


class Dropped(models.TextChoices):
    """Why a finding did not become a proposal."""

    UNQUOTED = "unquoted", "its quotation is not in the user's message"
    ELSEWHERE = "elsewhere", "it is not about a subject that is this user's own"
    MISSHAPEN = "misshapen", "it is not a short memory with a quotation and a subject"
    SECRET = "secret", "it is about something that was masked"
    KNOWN = "known", "it is already known"
    TOO_MANY = "too_many", "the exchange had already given its most"
    QUEUE_FULL = "queue_full", "too many of this conversation's proposals are waiting"


class Remembering(Job):
    """The reading of an exchange for memories. It holds no words, and goes with its trace."""

    TASK = "turns.remember"
    LEASE_SECONDS = 120
    CACHED = False

    # Its turn's first.
    outcome = models.OneToOneField(Outcome, models.CASCADE, related_name="+")
    # Of the words and whose they were, so that they are read once.
    digest = models.CharField(max_length=64, default="", db_index=True)
    endpoint = models.CharField(max_length=64, default="")
    # What one try sends.
    tokens = models.PositiveIntegerField(default=0)
    # How often the endpoint has failed it. See `remembering/waiting.py`.
    tries = models.PositiveSmallIntegerField(default=0)
    retry_at = models.DateTimeField(null=True, db_index=True)
    result = models.CharField(max_length=16, choices=Result, default="")
    # With spaces between. One may be an earlier proposal, which a finding repeated.
    proposal_ids = models.TextField(default="")
    # How many findings, by `Dropped`.
    dropped = models.JSONField(default=dict)


class Mark(Versioned):
    """A person's verdict on a turn."""

    VERSIONED = ("good", "text")
    CACHED = False

    turn = models.OneToOneField(Turn, models.CASCADE)
    good = models.BooleanField()
    text = models.TextField(default="")

    def __str__(self) -> str:
        return f"Turn marked {'good' if self.good else 'bad'}"

    @property
    def owner_id(self) -> str:
        return self.turn.owner_id

    def audited(self, state: dict[str, Any]) -> dict[str, Any]:
        return without_text(state)
