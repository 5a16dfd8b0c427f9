"""Making every form safe to send twice, with no help from the form or its view.

Django masks the CSRF token afresh each time that it draws a page. So the same token with the same
input is the same form, sent again. The first to arrive claims a row. A twin waits for it to end,
and is then sent where the first went. A refusal frees the row, so that it can be tried again.
"""

import hashlib
import json
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import timedelta
from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.urls import reverse

from console.common import clock
from console.common.changes import Change, written
from console.common.errors import Conflict
from console.common.ids import keyed_digest
from console.common.models import Answer, Version
from console.common.variables import holding
from console.web.shared.pages import back

LONGEST_WAIT = timedelta(seconds=30)
_POLL_SECONDS = 0.1
_SENT = "That had already been sent, so nothing was done twice."
_GONE = "That had already been sent. If you missed a key or link that it showed, make another."
_UNKNOWN = "This form was sent before, and has not finished. See if it worked before you repeat it."


@dataclass
class _Sending:
    # A digest of the token and the input. Only the browser can make it again.
    seed: bytes = b""
    claimed: bool = False
    batches: set[str] = field(default_factory=set)

    @property
    def id(self) -> str:
        return keyed_digest(["form", self.seed.hex()])

    def veil(self, address: bytes) -> bytes:
        """Its own inverse. An address can name a guest, so it is stored unreadable."""
        pad = hashlib.shake_256(self.seed).digest(len(address))
        return bytes(a ^ b for a, b in zip(address, pad, strict=True))


_current: ContextVar[_Sending] = ContextVar("sending")


@receiver(written)
def _note_write(writing: Change, **_: Any) -> None:
    if sending := _current.get(None):
        sending.batches.add(writing.batch)


class SentOnce:
    """It goes after the CSRF and sign-in checks, and before the middleware that stores messages."""

    def __init__(self, view: Callable[[HttpRequest], HttpResponse]) -> None:
        self.view = view

    def __call__(self, request: HttpRequest) -> HttpResponse:
        sending = _Sending()
        with holding(_current, sending):
            response = self.view(request)
        if sending.claimed:
            _finish(request, sending, response)
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if not _is_a_drawn_form(request):
            return None
        sending = _current.get()
        sending.seed = _digest(request)
        while True:
            first, sending.claimed = Answer.objects.get_or_create(
                id=sending.id, defaults={"fingerprint": sending.id, "at": clock.now()}
            )
            if sending.claimed:
                return None
            if first.body:
                return _follow(request, *json.loads(sending.veil(bytes.fromhex(first.body))))
            if clock.now() - first.at > LONGEST_WAIT:
                about = {"problem": Conflict(_UNKNOWN), "title": "Already sent"}
                return render(request, "shared/errors/problem.html", about, status=409)
            time.sleep(_POLL_SECONDS)


def _is_a_drawn_form(request: HttpRequest) -> bool:
    return (
        request.method == "POST"
        and not request.path.startswith("/api/")
        # A fragment is a preview, which is asked for at each keystroke and stores nothing.
        and "HX-Target" not in request.headers
        # Signing in must be done again, because the browser may have dropped the first's cookie.
        and request.user.is_authenticated
        # A program may send the cookie's shorter token, which never changes.
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


def _digest(request: HttpRequest) -> bytes:
    given = [request.user.pk, request.get_full_path(), sorted(request.POST.lists())]
    digest = hashlib.sha256(json.dumps(given).encode())
    for _, uploads in sorted(request.FILES.lists()):
        for upload in uploads:
            digest.update(json.dumps([upload.name, upload.size]).encode())
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
    return digest.digest()


def _finish(request: HttpRequest, sending: _Sending, response: HttpResponse) -> None:
    claim, to = Answer.objects.filter(id=sending.id), response.get("Location")
    redirected = bool(to)
    if not to and Version.objects.filter(batch__in=sending.batches).exists():
        # Such as the page that shows a new key, which is kept nowhere.
        to = response.get("HX-Push-Url") or back(request, reverse("today"))
    if not to:
        claim.delete()
        return
    # The twin must find the first's message, since the browser shows only the twin's answer.
    if request.session.modified and request.session.session_key:
        request.session.save()
    claim.update(body=sending.veil(json.dumps([to, redirected]).encode()).hex())


def _follow(request: HttpRequest, to: str, redirected: bool) -> HttpResponse:
    # This copy of the session is from before the first had ended.
    store = import_module(settings.SESSION_ENGINE).SessionStore
    request.session = store(request.session.session_key)
    if redirected:
        messages.info(request, _SENT)
    else:
        messages.warning(request, _GONE)
    return HttpResponseRedirect(to)
