"""Settings: people and keys."""

from datetime import timedelta

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from console.access import keys, people, signing_on
from console.access.actors import STAFF_ROLES, Actor, Role
from console.access.models import ApiKey, User
from console.access.sources import speakable_sources
from console.common import clock
from console.facts.shared_texts import ROOT_ID
from console.profiles.queries import live_profiles
from console.subjects.models import Subject
from console.subjects.queries import find_subject
from console.web.settings.views import settings_page, under
from console.web.shared.forms import Checks, Form, Lines, RevisionForm
from console.web.shared.pages import actor_of, address, done, drawn_at, edit_page, form_page

_MOST_OFFERED = 250


def _admin(request: HttpRequest) -> Actor:
    actor = actor_of(request)
    actor.require_everywhere(Role.ADMIN)
    return actor


def _offer_limits(form: Form, held: list[str]) -> None:
    # An archived or erased subject must stay on offer, or saving would lift the limit altogether.
    names = dict(Subject.objects.filter(id__in=held).values_list("id", "name"))
    form.fields["scope"] = forms.MultipleChoiceField(
        label="Limited to",
        choices={**{id: names.get(id, "An erased subject") for id in held}, **_upper_levels()},
        required=False,
        widget=Checks,
        help_text="These subjects and all under them. Choose none, here or below, for no limit.",
    )


def _upper_levels() -> dict[str, str]:
    """As many whole levels of the tree as a person can look through, each subject by its trail."""
    trails, parents = {ROOT_ID: list[str]()}, [ROOT_ID]
    while parents:
        room = _MOST_OFFERED - len(trails) + 1
        level = list(Subject.objects.filter(parent__in=parents, retired=False)[: room + 1])
        if len(level) > room:
            break
        trails |= {each.id: [*trails[each.lineage[1]], each.name] for each in level}
        parents = [each.id for each in level]
    in_order = sorted(trails, key=lambda id: [name.casefold() for name in trails[id]])
    return {id: " › ".join(trails[id]) for id in in_order[1:]}


def _others_field() -> forms.Field:
    return Lines(
        label="And to these",
        required=False,
        help_text="For subjects that are not listed: a ref on each line, such as booking:BK-1.",
    )


def _scope(form: Form) -> list[str]:
    given = form.cleaned_data
    others = (find_subject(form.actor, ref, field="others").id for ref in given["others"])
    return list(dict.fromkeys([*given["scope"], *others]))


def _tree_field() -> forms.Field:
    return forms.BooleanField(label="May not move or archive subjects", required=False)


class PersonForm(RevisionForm):
    username = forms.CharField()
    roles = forms.MultipleChoiceField(
        choices={role.value: role.label for role in Role if role in STAFF_ROLES}, widget=Checks
    )
    scope = forms.Field()
    others = _others_field()
    tree_locked = _tree_field()
    may_reveal = forms.BooleanField(label="May reveal secrets, which is logged", required=False)
    disconnect = forms.BooleanField(
        label="Disconnect from single sign-on",
        required=False,
        help_text="Signs them out. They need a new link to use this account again.",
    )
    retired = forms.BooleanField(
        label="Disabled",
        required=False,
        help_text="Signs them out everywhere and removes their password.",
    )

    def __init__(self, request: HttpRequest, row: User | None) -> None:
        super().__init__(request, row)
        if row and row.signs_on:
            del self.fields["roles"]
            self.fields["retired"].help_text = "Signs them out, whatever the provider says."
            return
        del self.fields["disconnect"]
        if settings.SIGN_ON:
            self.fields["roles"].help_text = "With single sign-on, the provider replaces these."


def _purpose_of_link(user: User) -> str:
    ways = {"connect single sign-on": settings.SIGN_ON, "choose a password": user.may_have_password}
    return " or ".join(way for way, offered in ways.items() if offered)


def person_list(request: HttpRequest, link_for: User | None = None) -> HttpResponse:
    actor, shown_once = _admin(request), None
    if request.method == "POST":
        user = link_for or people.find_person(actor, request.POST.get("id", ""))
        link = address("choose-password", user.id, people.password_token(actor, user))
        about = f"Send {user} this link to {_purpose_of_link(user)}."
        about += " It works once, within three days. Any earlier link has ended."
        link = request.build_absolute_uri(settings.PUBLIC_URL + link)
        shown_once = {"about": about, "text": link}
    everyone = User.objects.order_by("retired", "username")
    page = {"people": everyone, "shown_once": shown_once, "sign_on": bool(settings.SIGN_ON)}
    held_back = signing_on.held_back() if settings.SIGN_ON else []
    return settings_page(request, "settings/people.html", "People", held_back=held_back, **page)


def person(request: HttpRequest, id: str | None = None) -> HttpResponse:
    actor = _admin(request)
    row = people.find_person(actor, id) if id else None
    form = PersonForm(request, row)
    _offer_limits(form, row.scope if row else [])

    def save() -> HttpResponse:
        saved = people.save_person(actor, form.spec(people.PersonSpec, scope=_scope(form)), id)
        if row and (saved.retired or saved.signs_on or not row.retired):
            return done(request, f"Saved {saved}.", address("people"))
        return drawn_at(request, "people", lambda: person_list(request, link_for=saved))

    submit = "Save" if row else "Make an invitation link"
    lede = ""
    if row and row.signs_on:
        held = ", ".join(Role(role).label.lower() for role in row.roles) or "none"
        lede = f"The provider sets their roles at each sign-in. At present: {held}."
    crumbs = under("People", "people")
    return edit_page(form, save, "Invite a person", submit=submit, lede=lede, crumbs=crumbs)


class KeyForm(Form):
    name = forms.CharField(help_text="What the key is for. The audit log shows it.")
    roles = forms.MultipleChoiceField(choices=Role.choices, initial=[Role.AGENT], widget=Checks)
    scope = forms.Field()
    others = _others_field()
    tree_locked = _tree_field()
    profiles = forms.MultipleChoiceField(
        label="Only these profiles",
        choices=lambda: {name: name for name in live_profiles()},
        required=False,
        widget=Checks,
    )
    source = forms.CharField(label="Writes only as", required=False)
    days = forms.IntegerField(
        label="Expires after, in days",
        min_value=1,
        max_value=36_500,
        required=False,
        help_text="Leave it empty for never.",
    )


def key_list(request: HttpRequest, made: str = "") -> HttpResponse:
    actor = _admin(request)
    if request.method == "POST" and not made:
        keys.revoke_key(actor, request.POST.get("id", ""))
        return done(request, "The key is revoked.", address("keys"))
    live = ApiKey.objects.filter(retired=False).order_by("-id")
    shown_once = made and {"about": "Copy the key now. It cannot be shown again.", "text": made}
    return settings_page(request, "settings/keys.html", "Keys", keys=live, shown_once=shown_once)


def new_key(request: HttpRequest) -> HttpResponse:
    actor, form = _admin(request), KeyForm(request)
    _offer_limits(form, [])
    sources = [(source.name, source.name) for source in speakable_sources(actor)]
    form.fields["source"].widget = forms.Select(choices=[("", "Any source"), *sources])

    def save() -> HttpResponse:
        days = form.cleaned_data["days"]
        expires_at = days and clock.now() + timedelta(days=days)
        spec = form.spec(keys.KeySpec, scope=_scope(form), expires_at=expires_at)
        made = keys.create_key(actor, spec)
        return drawn_at(request, "keys", lambda: key_list(request, made))

    return form_page(
        request, form, save, title="New key", crumbs=under("Keys", "keys"), submit="Create"
    )
