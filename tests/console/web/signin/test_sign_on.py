"""Single sign-on against a provider on loopback, and the ways in when passwords are off."""

import base64
import hashlib
import html
import re
import socket
from datetime import timedelta
from io import StringIO
from urllib.parse import urlsplit

import pytest
import time_machine
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.utils import timezone
from joserfc import jwk, jwt

from audit.models import Entry
from console.access import links, people
from console.access.models import User
from console.web.signin import openid
from tests.openid import running_provider
from tests.people import Person
from tests.servers import free_port
from tests.support import HARBOUR

CONSOLE = "http://testserver"
PASSWORD = "a long enough password"
DISCOVERY, TOKEN = "/o/.well-known/openid-configuration", "/o/token/"


@pytest.fixture(scope="module")
def idle_provider():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(idle_provider, install):
    with idle_provider.serving(CONSOLE):
        idle_provider.knows("1", preferred_username="ann", groups=["front-desk"])
        yield idle_provider


@pytest.fixture(scope="module")
def other_key():
    return jwk.ECKey.generate_key(parameters={"kid": "other"})


def sign_on(provider, sub="1", start="/sign-on"):
    """A new browser, and the console's answer when it comes back."""
    browser = Person()
    return browser, browser.get(provider.answer(browser.get(start)["Location"], sub))


def refusal(answer):
    assert not answer.wsgi_request.user.is_authenticated
    said = re.search(r'role="alert">.*?<p>(.*?)</p>', answer.text, re.S)[1]
    return f"{answer.status_code} {html.unescape(said)}"


def is_in(browser):
    return browser.get("/settings").status_code == 200


def page_of(name):
    return f"/settings/people/{User.objects.get(username=name).id}"


def link_for(admin, name):
    page = admin.post("/settings/people", {"id": User.objects.get(username=name).id})
    return re.search(r'id="shown-once">http://testserver(.*?)<', page.text)[1]


def connecting(link):
    return re.search(r'href="(/sign-on/.*?)"', Person().read(link))[1]


def way_in(*args):
    printed = StringIO()
    call_command("sign_in_link", *args, stdout=printed, stderr=StringIO())
    return urlsplit(printed.getvalue().strip()).path


def test_a_newcomer_gets_an_account_and_the_page_that_they_asked_for(provider):
    start = re.search(r'href="(/sign-on.*?)"', Person().read("/traces?q=a%26b"))[1]
    browser, answer = sign_on(provider, start=start)

    user = User.objects.get()
    assert answer["Location"] == "/traces?q=a%26b"
    assert (user.username, user.issuer, user.identity) == ("ann", provider.issuer, "1")
    assert (user.roles, user.may_reveal) == (["operator", "reviewer"], False)
    assert "/password" not in browser.read("/")
    assert browser.get("/password").status_code == 403
    assert sign_on(provider, start="/sign-on?next=//elsewhere.invalid")[1]["Location"] == "/"
    with time_machine.travel(timezone.now() + timedelta(hours=12, minutes=1)):
        assert not is_in(browser)


def test_the_code_is_bound_to_its_browser_and_works_once(provider):
    browser = Person()
    callback = provider.answer(browser.get("/sign-on")["Location"], "1")
    browser.get("/sign-on?next=/another-tab")

    assert "400 This sign-in has expired" in refusal(Person().get(callback))
    assert browser.get(callback)["Location"] == "/"
    del provider.asked[TOKEN]["code"]
    assert browser.get(callback)["Location"] == "/"
    assert "code" not in provider.asked[TOKEN]
    digest = hashlib.sha256(provider.asked[TOKEN]["code_verifier"].encode()).digest()
    challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
    assert provider.asked["authorize"]["code_challenge"] == challenge


@pytest.mark.parametrize(
    "wrong",
    [
        {},
        {"nonce": "another"},
        {"aud": "another"},
        {"iss": "https://another.invalid"},
        {"exp": 1},
        {"sub": ""},
        {"key": "unpublished"},
    ],
    ids=str,
)
def test_only_a_token_that_is_right_in_every_part_is_believed(provider, other_key, wrong, settings):
    def reissued(token):
        now = int(timezone.now().timestamp())
        right = {"iss": provider.issuer, "sub": "1", "aud": settings.SIGN_ON.client_id}
        right |= {
            "iat": now,
            "exp": now + 60,
            "nonce": provider.asked["authorize"]["nonce"],
        }
        key = jwk.ECKey.generate_key() if "key" in wrong else other_key
        return token | {
            "id_token": jwt.encode({"alg": "ES256", "kid": "other"}, right | wrong, key)
        }

    provider.altered = {
        DISCOVERY: lambda found: found | {"id_token_signing_alg_values_supported": ["ES256"]},
        "/o/.well-known/jwks.json": lambda _: {"keys": [other_key.as_dict(private=False)]},
        TOKEN: reissued,
    }
    answer = sign_on(provider)[1]

    assert answer.status_code == (502 if wrong else 302)
    # The right token has no name or groups, so these came from the provider's userinfo.
    held = list(User.objects.values_list("username", "roles"))
    assert held == ([] if wrong else [("ann", ["operator", "reviewer"])])


def test_roles_follow_the_provider_and_grants_made_here_stay(cottages, provider, person):
    admin, first = person("admin"), sign_on(provider)[0]
    admin.submit(page_of("ann"), {"others": HARBOUR, "tree_locked": "on", "roles": "admin"})
    assert User.objects.get(username="ann").roles == ["operator", "reviewer"]

    provider.knows("1", preferred_username="renamed", groups=["cleaners"])
    sign_on(provider)
    user, entry = User.objects.get(identity="1"), Entry.objects.latest("seq")
    assert (user.username, user.roles, user.tree_locked) == ("ann", ["operator"], True)
    assert len(user.scope) == 1
    assert (entry.detail["reason"], entry.detail["after"]["roles"]) == (
        "Single sign-on",
        user.roles,
    )
    sign_on(provider)
    assert Entry.objects.latest("seq") == entry
    assert is_in(first)


def test_no_match_gets_no_account_and_takes_every_role_away(provider, person):
    provider.knows("2", preferred_username="bob")
    assert "no role here. It sent no “groups” claim." in refusal(sign_on(provider, "2")[1])
    assert not User.objects.exists()

    earlier, idle = sign_on(provider)[0], sign_on(provider)[0]
    provider.knows("1", preferred_username="ann", groups=["sales"])
    assert "403 Your provider gives you no role" in refusal(sign_on(provider)[1])
    assert User.objects.get().roles == []
    assert not is_in(earlier)
    person("admin").submit(page_of("ann"), {"may_reveal": "on"})

    provider.knows("1", groups=["front-desk"])
    assert is_in(sign_on(provider)[0])
    assert not is_in(idle)


def test_a_disabled_person_stays_out_until_they_are_enabled(provider, person):
    admin, earlier = person("admin"), sign_on(provider)[0]
    admin.submit(page_of("ann"), {"retired": "on"})
    assert "403 Your account is disabled" in refusal(sign_on(provider)[1])
    link = link_for(admin, "admin")
    assert "403 Your account is disabled" in refusal(sign_on(provider, start=connecting(link))[1])

    admin.submit(page_of("ann"), {"retired": ""})
    assert not is_in(earlier)
    assert is_in(sign_on(provider)[0])


@pytest.mark.parametrize(
    "claims",
    [
        {"preferred_username": "Bob@example.com"},
        {"email": "bob@example.com", "email_verified": True},
        {"preferred_username": "rob", "email": "bob@example.com", "email_verified": True},
        {"preferred_username": "ann"},
        {"preferred_username": "System"},
    ],
)
def test_no_name_or_address_opens_another_persons_account(provider, person, claims):
    person("admin", name="bob@example.com")
    sign_on(provider)
    provider.knows("2", groups=["front-desk"], **claims)

    assert re.match("409 The name .* is taken", refusal(sign_on(provider, "2")[1]))
    assert sorted(User.objects.values_list("identity", flat=True)) == ["", "1"]


@pytest.mark.parametrize("held", [{"retired": True}, {"scope": ["x"]}, {"tree_locked": True}])
def test_admins_are_told_who_could_shed_a_limit_or_a_ban_by_signing_on(provider, person, held):
    def warned():
        return "not connected to single sign-on: annie." in admin.read("/settings/people")

    admin, annie = person("admin"), User.objects.filter(username="annie")
    person("operator", name="annie")
    assert not warned()
    annie.update(**held)
    assert warned()
    assert is_in(sign_on(provider)[0])
    annie.update(issuer=provider.issuer, identity="3")
    assert not warned()


def test_a_second_try_keeps_the_page_or_the_link_and_asks_who_it_is(provider, person):
    def cancel_and_retry(start, sub):
        browser = Person()
        callback = provider.answer(browser.get(start)["Location"], sub)
        page = browser.get(f"{callback}&error=access_denied").text
        retry = html.unescape(re.search(r'href="(/sign-on.*?)"', page)[1])
        return page, browser.get(provider.answer(browser.get(retry)["Location"], sub))

    page, answer = cancel_and_retry("/sign-on?next=/traces", "1")
    assert 'action="/sign-in?next=%2Ftraces"' in page
    assert (answer["Location"], provider.asked["authorize"]["prompt"]) == ("/traces", "login")

    person("viewer")
    provider.knows("2", preferred_username="bob", groups=["front-desk"])
    page, _ = cancel_and_retry(connecting(link := link_for(person("admin"), "viewer")), "2")
    assert f'action="{link}"' in page
    assert User.objects.get(identity="2").username == "viewer"


def test_a_session_lasts_as_long_as_the_setting_says_however_much_it_is_used(provider):
    with provider.serving(CONSOLE, OIDC_SESSION_MINUTES="30"):
        browser = sign_on(provider)[0]
    with time_machine.travel(timezone.now() + timedelta(minutes=29)):
        browser.get("/sign-on")
        assert is_in(browser)
    with time_machine.travel(timezone.now() + timedelta(minutes=31)):
        assert not is_in(browser)


def test_the_same_subject_at_another_issuer_is_someone_else(provider, person):
    sign_on(provider)
    User.objects.update(issuer="https://former.invalid")
    assert "is taken" in refusal(sign_on(provider)[1])

    link = link_for(person("admin"), "ann")
    assert is_in(sign_on(provider, start=connecting(link))[0])
    assert User.objects.get(username="ann").issuer == provider.issuer


def test_a_link_connects_an_account_with_its_limit_and_ends_its_password(
    cottages, provider, person
):
    admin, earlier = person("admin"), person("viewer", subjects=[HARBOUR], name="cleaner")
    people.set_password(user := User.objects.get(username="cleaner"), PASSWORD)
    earlier.force_login(user)
    provider.knows("2", preferred_username="bob", groups=["cleaners"])
    assert "403 You need an invitation" in refusal(sign_on(provider, "2")[1])

    start = connecting(link := link_for(admin, "cleaner"))
    browser, _ = sign_on(provider, "2", start)

    connected = User.objects.get(identity="2")
    assert (connected, connected.scope, connected.roles) == (user, user.scope, ["operator"])
    assert provider.asked["authorize"]["prompt"] == "login"
    assert (is_in(browser), is_in(earlier), connected.has_usable_password()) == (True, False, False)
    assert [Person().get(spent).status_code for spent in (link, start)] == [404, 404]
    chosen = {"password": PASSWORD, "again": PASSWORD}
    assert Person().post(link_for(admin, "cleaner"), chosen).status_code == 403


def test_a_link_that_ends_on_the_way_connects_nothing(provider, person):
    admin, browser = person("admin"), Person()
    person("viewer")
    away = browser.get(connecting(link_for(admin, "viewer")))["Location"]
    link_for(admin, "viewer")

    assert "404 This link has been used" in refusal(browser.get(provider.answer(away, "1")))
    assert not User.objects.filter(identity="1").exists()


def test_connecting_cannot_cost_the_last_admin_or_take_a_second_account(provider, person):
    admin = person("admin")
    start = connecting(link_for(admin, "admin"))
    assert "409 admin is the only admin" in refusal(sign_on(provider, start=start)[1])

    provider.knows("1", preferred_username="ann", groups=["desk-admins"])
    ann = sign_on(provider)[0]
    assert "409 You already sign in as ann" in refusal(sign_on(provider, start=start)[1])
    ann.submit(page_of("ann"), {"disconnect": "on"}, status=400)
    admin.submit(page_of("ann"), {"disconnect": "on"})
    assert not is_in(ann)
    sign_on(provider, start=start)
    assert User.objects.get(identity="1").username == "admin"


def test_without_the_provider_a_link_gives_a_password_again(idle_provider, person):
    with idle_provider.serving(CONSOLE):
        idle_provider.knows("1", preferred_username="ann", groups=["front-desk"])
        sign_on(idle_provider)
    browser = Person()
    browser.post(link_for(person("admin"), "ann"), {"password": PASSWORD, "again": PASSWORD})

    assert is_in(browser)
    assert User.objects.get(username="ann").issuer == ""
    assert Person().get("/sign-on").status_code == 404


def test_with_passwords_off_none_opens_anything(idle_provider, install):
    setup, chosen = f"/setup/{links.setup_token()}", {"password": PASSWORD, "again": PASSWORD}
    with idle_provider.serving(CONSOLE, PASSWORDS="0"):
        assert Person().get(setup).status_code == 404
    earlier, given = Person(), {"username": "root", "password": PASSWORD}
    earlier.post(setup, given | chosen)
    link = link_for(earlier, "root")

    with idle_provider.serving(CONSOLE, PASSWORDS="0"):
        assert not is_in(earlier)
        assert all('type="password"' not in Person().read(path) for path in ("/sign-in", link))
        assert Person().post("/sign-in", given).status_code == 403
        assert Person().post(link, chosen).status_code == 403
        with pytest.raises(CommandError, match="Use sign_in_link"):
            call_command("changepassword", "root")
        idle_provider.knows("1", groups=["desk-admins"])
        assert is_in(sign_on(idle_provider, start=connecting(link))[0])


def test_the_command_line_lets_an_admin_back_in_once(idle_provider, install):
    with idle_provider.serving(CONSOLE, PASSWORDS="0"):
        for groups in (["desk-admins"], []):
            idle_provider.knows("1", preferred_username="ann", groups=groups)
            sign_on(idle_provider)
        for name, said in (("ann", "has no role"), ("bob", "Nobody is called")):
            with pytest.raises(CommandError, match=said):
                way_in(name)
        replaced, link, browser = way_in("ann", "--admin"), way_in("ann"), Person()
        assert Person().get(replaced).status_code == 404
        with time_machine.travel(timezone.now() + timedelta(minutes=16)):
            assert Person().get(link).status_code == 404

        assert "You will sign in as ann" in Person().read(link)
        browser.post(link)
        assert Entry.objects.latest("seq").detail["after"] == {"sign-in": "link used"}
        assert Person().post(link).status_code == 404

        unused = way_in("bob", "--admin")
        browser.submit(page_of("bob"), {"retired": "on"})
        assert Person().post(unused).status_code == 404
        with pytest.raises(CommandError, match="is disabled"):
            way_in("bob", "--admin")


def test_a_provider_that_is_down_or_silent_is_named(provider, monkeypatch, caplog):
    earlier = sign_on(provider)[0]
    monkeypatch.setattr(openid, "TIMEOUT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for port in (free_port(), silent.getsockname()[1]):
            with provider.serving(CONSOLE, OIDC_ISSUER=f"http://127.0.0.1:{port}"):
                answer = Person().get("/sign-on")
                assert "502 Single sign-on failed. The provider cannot be" in refusal(answer)
                assert 'action="/sign-in"' in answer.text
                assert is_in(earlier)
    assert "cannot be reached" in caplog.text


def test_a_wrong_setting_or_answer_is_named(provider):
    for issuer, said in (("/", "Check its last slash"), ("/realm", "status 404")):
        with provider.serving(CONSOLE, OIDC_ISSUER=provider.issuer + issuer):
            assert said in refusal(Person().get("/sign-on"))
    with provider.serving(CONSOLE, OIDC_CLIENT_SECRET="wrong"):
        assert "CLIENT_ID or its secret" in refusal(sign_on(provider)[1])
    provider.altered = {TOKEN: lambda token: {"access_token": token["access_token"]}}
    assert "not OpenID Connect" in refusal(sign_on(provider)[1])
    provider.altered = {DISCOVERY: lambda _: []}
    assert "not OpenID Connect" in refusal(Person().get("/sign-on"))


def test_a_failure_of_userinfo_takes_no_role_away(provider):
    sign_on(provider)
    provider.knows("1", preferred_username="ann")
    provider.altered = {"/o/userinfo/": lambda _: {"sub": "2", "groups": ["desk-admins"]}}

    assert sign_on(provider)[1].status_code == 502
    assert User.objects.get().roles == ["operator", "reviewer"]


def test_cancelling_says_so_and_an_abandoned_start_is_cleared_away(provider):
    browser = Person()
    callback = provider.answer(browser.get("/sign-on")["Location"], "1")
    assert "or you cancelled" in refusal(browser.get(f"{callback}&error=access_denied"))

    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        Person().get("/sign-on")
    assert Session.objects.count() == 1


def test_it_asks_in_the_way_that_the_provider_says_it_needs(provider):
    offered = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    sign_on(provider)
    assert provider.asked["authorize"]["scope"] == "openid profile email groups"
    assert "client_secret" not in provider.asked[TOKEN]

    provider.altered = {DISCOVERY: lambda found: found | offered | {"scopes_supported": ["openid"]}}
    assert is_in(sign_on(provider)[0])
    assert provider.asked["authorize"]["scope"] == "openid profile email"
    assert "client_secret" in provider.asked[TOKEN]


def test_behind_a_proxy_the_provider_sends_people_to_the_public_address(provider):
    public = "https://desk.invalid"
    with provider.serving(public, URL=public):
        moved = Person().get("/sign-on?next=/traces")["Location"]
        assert moved.startswith(f"{public}/sign-on?")
        # This client, like a proxy that rewrites it, still names the other host.
        browser, answer = sign_on(provider, start=moved)
        assert (is_in(browser), answer["Location"]) == (True, "/traces")
        assert "moved" not in Person().get("/sign-on", HTTP_HOST="desk.invalid")["Location"]
    assert provider.asked[TOKEN]["redirect_uri"] == f"{public}/sign-on/callback"
