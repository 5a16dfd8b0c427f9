"""Single sign-on: leaving for the provider, and coming back."""

from importlib import import_module
from types import ModuleType
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.http import require_GET

from console.access import links, signing_on
from console.access.provider import Provider
from console.common.errors import Invalid, NotFound, Problem
from console.web.shared.pages import address, back
from console.web.signin.views import enter_briefly, turned_away

_SECONDS_AWAY = 3600
_EXPIRED = "This sign-in has expired, or began in another browser. Try again."


def _provider() -> Provider:
    if settings.SIGN_ON is None:
        raise NotFound("Single sign-on is not set up here.")
    return settings.SIGN_ON


def _openid() -> ModuleType:
    return import_module("console.web.signin.openid")


@login_not_required
@require_GET
def leave(request: HttpRequest, id: str = "", token: str = "") -> HttpResponse:
    """Reached by a link, because the content policy lets no form lead to another site."""
    provider, link = _provider(), (id, token) if id else None
    if link and links.invited(*link) is None:
        raise NotFound(links.SPENT)
    # The session must be on the host that the provider sends them back to. A proxy may rewrite
    # the host's name, so they are moved only once.
    public = settings.PUBLIC_URL
    if public and urlsplit(public).netloc != request.get_host() and "moved" not in request.GET:
        return HttpResponseRedirect(f"{public}{request.path}?moved&{request.GET.urlencode()}")
    callback, to = request.build_absolute_uri(public + address("signed-on")), back(request, "")
    # Connecting lasts, so it must not fall to whoever happens to be signed in at the provider.
    # And whoever was turned away may have come as the wrong person.
    asking = {"prompt": "login"} if link or "again" in request.GET else {}
    try:
        away = _openid().begin(request, provider, callback, {"to": to, "link": link}, **asking)
    except Problem as problem:
        return turned_away(request, problem, to, link)
    # Any visitor can start one of these sessions, so they must not pile up.
    request.session.clear_expired()
    if not request.user.is_authenticated:
        request.session.set_expiry(_SECONDS_AWAY)
    return HttpResponseRedirect(away)


@login_not_required
@require_GET
def come_back(request: HttpRequest) -> HttpResponse:
    provider = _provider()
    if (kept := _openid().kept_for(request)) is None:
        # As after the back button, or a second tap.
        if request.user.is_authenticated:
            return HttpResponseRedirect(address("today"))
        return turned_away(request, Invalid(_EXPIRED))
    try:
        user = signing_on.sign_on(provider, _openid().finish(request, provider), kept["link"])
    except Problem as problem:
        return turned_away(request, problem, kept["to"], kept["link"])
    return enter_briefly(request, user, kept["to"] or address("today"))
