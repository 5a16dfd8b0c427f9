"""Signing in, changing a password, and links for setting one."""

from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from console.access import attempts, links, people
from console.access.backends import BY_PASSWORD, WITHOUT_PASSWORD
from console.access.models import User
from console.common.errors import Invalid, NotFound, Problem
from console.web.shared.forms import Form
from console.web.shared.pages import address, back, done, form_page

_DOOR = "signin/door.html"
_BROWSER = "browser"


def _password(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, widget=widget, help_text=help_text)


def _username() -> forms.CharField:
    widget = forms.TextInput(
        {"autofocus": True, "autocapitalize": "none", "autocomplete": "username"}
    )
    return forms.CharField(max_length=150, widget=widget)


def _address_of(request: HttpRequest) -> str:
    """Behind a proxy, the last forwarded address is the proxy's word. The rest are the caller's."""
    forwarded = settings.TLS_PROXY and request.headers.get("X-Forwarded-For")
    return (forwarded or request.META.get("REMOTE_ADDR", "")).rpartition(",")[2].strip()


def _counting(request: HttpRequest, username: str) -> AbstractContextManager[None]:
    """For checking a password, so that the number of attempts is limited."""
    browser = links.known_browser(username, request.COOKIES.get(_BROWSER, ""))
    return attempts.counted(username, _address_of(request), browser)


class SignInForm(Form):
    username = _username()
    password = _password("Password", "current-password")


class PasswordForm(Form):
    password = _password("Password", "new-password", "At least 10 characters.")
    again = _password("The password again", "new-password")

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ.")
        return self.cleaned_data["again"]


class SetupForm(PasswordForm):
    field_order = ["username"]
    username = _username()


class OwnPasswordForm(PasswordForm):
    field_order = ["current"]
    current = _password("Current password", "current-password")
    password = _password("New password", "new-password", "At least 10 characters.")


def enter_briefly(request: HttpRequest, user: User, to: str) -> HttpResponse:
    auth.login(request, user, WITHOUT_PASSWORD)
    # Nothing tells us when the provider drops someone, so it must be asked again.
    request.session.set_expiry(timedelta(minutes=settings.SIGN_ON_MINUTES))
    return redirect(to)


def _enter(request: HttpRequest, user: User, backend: str = BY_PASSWORD) -> HttpResponse:
    auth.login(request, user, backend)
    # A single sign-on that was given up has left a short one.
    request.session.set_expiry(None)
    response = redirect(back(request, address("today")))
    response.set_cookie(
        _BROWSER,
        links.browser_token(user),
        max_age=timedelta(days=links.BROWSER_DAYS),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _ways_in(to: str, **asking: str) -> dict[str, Any]:
    onward = {"next": to} if to else {}
    page = {"title": "Sign in", "action": address("sign-in", **onward)}
    if settings.SIGN_ON:
        page["sign_on"] = address("sign-on", **onward, **asking)
    if not settings.PASSWORDS:
        return page
    if User.objects.exists():
        page["hint"] = "Forgotten your password? An admin can give you a link to reset it."
    elif not settings.SIGN_ON:
        page["lede"] = "Nobody has an account yet. Open the link that the server printed."
    return page


def _ways_to_set_up(user: User, link: tuple[str, str]) -> dict[str, Any]:
    page = {"title": "Choose a password", "lede": f"You will sign in as {user}.", "submit": "Save"}
    if settings.SIGN_ON:
        page |= {"title": "Set up your account", "sign_on": address("connect-account", *link)}
    return page | {"action": address("choose-password", *link)}


def turned_away(
    request: HttpRequest, problem: Problem, to: str = "", link: tuple[str, str] | None = None
) -> HttpResponse:
    """The page that they left, saying why single sign-on did not let them in."""
    if link and (user := links.invited(*link)):
        page = _ways_to_set_up(user, link)
        page["form"] = PasswordForm(request) if user.may_have_password else None
    else:
        page = _ways_in(to, again="1")
        page["form"] = SignInForm(request) if settings.PASSWORDS else None
    return render(request, _DOOR, page | {"problem": problem}, status=problem.status)


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        people.require_passwords()
    page = _ways_in(back(request, ""))
    if not settings.PASSWORDS:
        return render(request, _DOOR, page)
    form = SignInForm(request)

    def enter() -> HttpResponse:
        with _counting(request, form.cleaned_data["username"]):
            user = auth.authenticate(request, **form.cleaned_data)
            if not isinstance(user, User):
                raise Invalid("That username and password do not match.")
        return _enter(request, user)

    return form_page(request, form, enter, _DOOR, **page)


@login_not_required
def by_link(request: HttpRequest, token: str) -> HttpResponse:
    """It takes a press, so that a chat program's preview of the link does not use it up."""
    if (user := links.signs_in(token)) is None:
        raise NotFound(links.SPENT)

    def enter() -> HttpResponse:
        return enter_briefly(request, people.use_sign_in_link(token), address("today"))

    lede = f"You will sign in as {user}."
    return form_page(request, Form(request), enter, _DOOR, title="Sign in", lede=lede)


def own_password(request: HttpRequest) -> HttpResponse:
    user, form = cast(User, request.user), OwnPasswordForm(request)
    people.require_passwords(user)

    def save() -> HttpResponse:
        with _counting(request, user.username):
            if not user.check_password(form.cleaned_data["current"]):
                raise Invalid.at("current", "That is not your current password.")
        people.set_password(user, form.cleaned_data["password"])
        auth.update_session_auth_hash(request, user)
        return done(request, "Your password is changed.", address("today"))

    return form_page(
        request,
        form,
        save,
        title="Change your password",
        lede="This signs you out everywhere else.",
        crumbs=[("Today", address("today"))],
    )


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not links.allows_setup(token):
        raise NotFound(links.SPENT)
    form = SetupForm(request)

    def create() -> HttpResponse:
        given = form.cleaned_data
        return _enter(request, people.create_first_admin(given["username"], given["password"]))

    return form_page(request, form, create, _DOOR, title="Create the first admin")


@login_not_required
def choose_password(request: HttpRequest, id: str, token: str) -> HttpResponse:
    if (user := links.invited(id, token)) is None:
        raise NotFound(links.SPENT)
    page = _ways_to_set_up(user, (id, token))
    if request.method == "POST":
        people.require_passwords(user)
    if not user.may_have_password:
        return render(request, _DOOR, page)
    form = PasswordForm(request)

    def choose() -> HttpResponse:
        people.set_password(user, form.cleaned_data["password"])
        return _enter(request, user)

    return form_page(request, form, choose, _DOOR, **page)


@login_not_required
def demo(request: HttpRequest, token: str) -> HttpResponse:
    user = links.demo_user(token)
    if user is None:
        raise NotFound("This link has expired. Start the demo again for a new one.")
    return _enter(request, user, WITHOUT_PASSWORD)
