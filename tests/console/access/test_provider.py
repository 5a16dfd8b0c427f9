"""Reading the settings of single sign-on, and finding roles in claims."""

import json

import pytest
from django.core.exceptions import ImproperlyConfigured

from console.access.provider import Provider, names_in, read_rules
from tests.openid import settings_from

WHOLE = {
    "OIDC_ISSUER": "https://login.example.com/",
    "OIDC_CLIENT_ID": "desk",
    "OIDC_CLIENT_SECRET": "hush-hush",
    "OIDC_ROLES": '{"groups": {"staff": "viewer"}}',
}
ADDRESS = "ann@example.com"


@pytest.mark.parametrize(
    ("name", "value", "claims", "matches"),
    [
        ("groups", "ops", {"groups": ["sales", "ops"]}, True),
        ("groups", "ops", {"groups": "ops"}, True),
        ("groups", "ops", {"groups": "devops"}, False),
        ("groups", "ops", {"groups": ["Ops", None, ["ops"]]}, False),
        ("groups", "null", {}, False),
        ("groups", "cn=ops,dc=example", {"groups": ["cn=ops,dc=example"]}, True),
        ("realm_access.roles", "ops", {"realm_access": {"roles": ["ops"]}}, True),
        ("realm_access.roles", "ops", {"realm_access": ["ops"], "roles": ["ops"]}, False),
        ("access.desk.io.roles", "ops", {"access": {"desk.io": {"roles": ["ops"]}}}, True),
        ("https://example.com/roles", "ops", {"https://example.com/roles": ["ops"]}, True),
        ("roles", "ops", {"roles": {"ops": {"1": "example.com"}}}, True),
        ("staff", "true", {"staff": True}, True),
        ("staff", "true", {"staff": False}, False),
        ("level", "0", {"level": 0}, True),
        ("email", ADDRESS, {"email": ADDRESS, "email_verified": True}, True),
        ("email", ADDRESS, {"email": ADDRESS, "email_verified": "false"}, False),
        ("email", ADDRESS, {"email": ADDRESS}, False),
    ],
)
def test_a_rule_matches_a_whole_value(name, value, claims, matches):
    provider = Provider("", "", "", read_rules(json.dumps({name: {value: "operator"}})))
    assert provider.grants(claims) == ({"operator"} if matches else set())


def test_a_name_is_printable_text_or_a_verified_address():
    verified = {"email": ADDRESS, "email_verified": True}
    assert names_in({"preferred_username": " ann ", **verified}) == ["ann", ADDRESS]
    for odd in ("a\0", " ", 7):
        assert names_in({"preferred_username": odd, **verified}) == [ADDRESS]
    assert names_in({"email": ADDRESS}) == []


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"OIDC_CLIENT_ID": ""}, "also needs CONTEXTDESK_OIDC_CLIENT_ID"),
        ({"OIDC_ISSUER": "http://login.example.com"}, "ISSUER must look like https"),
        ({"OIDC_ISSUER": "login.example.com"}, "ISSUER must look like https"),
        ({"OIDC_ISSUER": "https://example.com/.well-known/openid-configuration"}, "no /.well"),
        ({"OIDC_ROLES": "staff=viewer"}, "ROLES must be JSON like"),
        ({"OIDC_ROLES": '{"staff": "viewer"}'}, "ROLES must be JSON like"),
        ({"OIDC_ROLES": '{"groups": {}}'}, "ROLES must be JSON like"),
        ({"OIDC_ROLES": '{"groups": {"bots": "agent"}}'}, "“bots” .* one or more of: admin, eng"),
        ({"OIDC_ROLES": '{"groups": {"new": "invited"}}'}, "one or more of"),
        ({**dict.fromkeys(WHOLE, ""), "PASSWORDS": "0"}, "only with single sign-on"),
    ],
)
def test_a_wrong_setting_stops_the_start_and_is_named(changed, said):
    with pytest.raises(ImproperlyConfigured, match=said):
        settings_from(**WHOLE | changed)


def test_the_issuer_is_kept_exactly_and_the_secret_is_never_printed():
    provider = settings_from(**WHOLE)["SIGN_ON"]
    assert provider.issuer == WHOLE["OIDC_ISSUER"]
    assert "hush" not in repr(provider)
