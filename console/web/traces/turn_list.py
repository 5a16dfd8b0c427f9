"""Lists of turns: search results, and the turns that were given one stored item."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from django import forms
from django.db.models import Count, Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from assembly.records import NoticeKind
from console.access.actors import Actor
from console.common.errors import NotFound
from console.common.history import version_of
from console.common.specs import parse
from console.facts import secrets
from console.facts.models import Fact
from console.knowledge.models import Document
from console.memory.models import Memory
from console.policies.queries import visible_policies
from console.policies.sentences import sentence
from console.profiles.queries import live_profiles
from console.subjects.models import Event, Held
from console.subjects.queries import root, within_scope, zone_of
from console.turns import finding, queries, ranking
from console.turns.finding import Flag, Search
from console.turns.models import Status, Turn
from console.turns.outcomes import mark_of
from console.web.shared.charts import BudgetBar
from console.web.shared.forms import Form, subject_field
from console.web.shared.pages import actor_of, address, paginate, whole_number
from console.web.shared.tags import masked, words
from console.web.shared.value_controls import date_control

_PAGE = 30
_FLAGS = {
    Flag.UNSUPPORTED: "Reply goes beyond its context",
    Flag.UNANSWERED: "Nothing answered it",
    Flag.BAD: "Marked bad",
    Flag.GOOD: "Marked good",
}


def _menu(choices: Any, label: str | None = None) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices={"": "Any", **dict(choices)})


class Filters(Form):
    q = forms.CharField(required=False, max_length=500)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request, data=request.GET)
        profiles = live_profiles()
        tasks = sorted({task.name for each in profiles.values() for task in each.settings.tasks})
        # A link may name a profile that has been retired.
        names = filter(None, [*profiles, request.GET.get("profile")])
        self.fields.update(
            profile=_menu({name: name for name in names}),
            subject=subject_field(actor_of(request), blank="Any"),
            conversation=forms.CharField(required=False),
            task=_menu({name: name for name in tasks}),
            since=date_control(label="From", required=False),
            until=date_control(label="To", required=False),
            status=_menu(Status.choices),
            notice=_menu({kind.value: words(kind) for kind in NoticeKind}),
            flag=_menu({flag.value: label for flag, label in _FLAGS.items()}),
        )
        for field in self.fields.values():
            if isinstance(field.widget, forms.Select):
                field.widget.template_name = "traces/menu.html"

    def narrowing(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "q"]

    def narrowed(self) -> bool:
        return any(field.data for field in self.narrowing())

    def search(self) -> Search:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        for name, days in (("since", 0), ("until", 1)):
            if name in given:
                start = datetime.combine(given[name], time(), zone_of(root()))
                given[name] = start + timedelta(days=days * (start.year < 9999))
        return parse(Search, given)


class TurnRow(NamedTuple):
    turn: Turn
    question: str
    reply: str
    bar: BudgetBar | None
    flagged: bool
    mark: Any
    # In a search: the words that it holds only in its context, and those that it lacks.
    given: Sequence[str] = ()
    lacking: Sequence[str] = ()


def table(request: HttpRequest, turns: QuerySet[Turn], size: int = _PAGE) -> dict[str, Any]:
    """A page, newest first. It is found from the last row of the one before, and never counted."""
    if before := request.GET.get("before", "").replace("\0", ""):
        turns = turns.filter(id__lt=before)
    ids = list(turns.order_by("-id").values_list("id", flat=True)[: size + 1])
    rows = _rows(request, ids[:size])
    return {"rows": rows, "older": ids[size - 1] if ids[size:] else None, "newer": bool(before)}


def _best_matches(request: HttpRequest, found: ranking.Ranking) -> dict[str, Any]:
    page = paginate(request, found.ranks, _PAGE)
    matches = {match.id: match for match in found.at(list(page))}
    return {
        "heading": "Best matches first",
        "rows": [
            row._replace(given=matches[row.turn.id].given, lacking=matches[row.turn.id].lacking)
            for row in _rows(request, list(matches))
        ],
        "page": page,
        "most": found.partial and ranking.MOST_RANKED,
    }


def _rows(request: HttpRequest, ids: list[str]) -> list[TurnRow]:
    turns = queries.visible_turns(actor_of(request)).select_related("mark")
    found = turns.prefetch_related("other_subjects", "outcomes").in_bulk(ids)
    return [listed(found[id]) for id in ids if id in found]


def listed(turn: Turn, longest: int = 300) -> TurnRow:
    outcome = next(reversed(list(turn.outcomes.all())), None)
    mask = secrets.masker_for(turn.subjects)
    return TurnRow(
        turn,
        mask(turn.summary.question) if turn.summary else "",
        mask(outcome.reply[: longest + 5000])[:longest] if outcome else "",
        BudgetBar(turn.summary) if turn.summary else None,
        bool(outcome and outcome.flagged),
        mark_of(turn),
    )


def trace_list(request: HttpRequest) -> HttpResponse:
    form, turns = Filters(request), queries.visible_turns(actor_of(request))
    search = form.attempt(form.search)
    sections: list[dict[str, Any]] = []
    if search and finding.is_hash(search.q):
        by_hash = search.model_copy(update={"q": "", "context_hash": search.q.strip()})
        sections += [
            {"heading": "With this context hash", **table(request, finding.narrow(turns, by_hash))}
        ]
    if search and search.q:
        sections += [_best_matches(request, ranking.rank(turns, search))]
    elif search:
        sections = [table(request, finding.narrow(turns, search))]
    context = {"title": "Traces", "form": form, "sections": [s for s in sections if s["rows"]]}
    return render(request, "traces/list.html", context, status=form.status_code)


def _find_held(actor: Actor, id: str) -> Held:
    kinds: list[Any] = [Fact, Memory, Document, Event]
    for rows in (visible_policies(actor), *(within_scope(actor, k.objects.all()) for k in kinds)):
        if found := rows.filter(id=id).first():
            return found
    raise NotFound("There is no such fact, document, memory or policy.")


def _quoted(row: Any) -> str:
    if isinstance(row, Fact):
        return f"{row}: {secrets.shown(row, zone_of(row.subject))}"
    if isinstance(row, Memory | Event):
        return masked(row.text, row)
    return masked(str(row) if isinstance(row, Document) else sentence(row), row)


def given(request: HttpRequest, id: str) -> HttpResponse:
    """Who was told it: the way from a wrong value to the people who heard it."""
    actor, number = actor_of(request), whole_number(request.GET.get("version"))
    row = _find_held(actor, id)
    latest = row.version
    turns = finding.given(queries.visible_turns(actor), id, number).filter(playground=False)
    conversations = (
        within_scope(actor, turns.exclude(conversation=None), "conversation__subject__")
        .values("conversation", "conversation__name", "conversation__subject__name")
        .annotate(turns=Count("id"), last=Max("created_at"))
        .order_by("-last")
    )
    context = {
        "title": "Who was given this",
        "crumbs": [("Traces", address("traces"))],
        "row": row,
        "quoted": _quoted(row.rewind(version_of(row, number)) if number else row),
        "number": number,
        "numbers": range(latest, max(0, latest - 8), -1),
        "conversations": paginate(request, conversations),
        **table(request, turns),
    }
    return render(request, "traces/given.html", context)
