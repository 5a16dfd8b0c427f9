"""The OpenID Connect provider as it is configured, and what its claims say of a person."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter, ValidationError

from console.access.actors import STAFF_ROLES

Claims = Mapping[str, Any]
# By a claim's name, and then by its value, what that gives.
Rules = dict[str, dict[str, list[str]]]

# Beside a rule's roles: it makes no account, so that an admin can set a limit first.
INVITED = "invited"


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    rules: Rules

    def grants(self, claims: Claims) -> set[str]:
        """The roles of every rule that matches, and perhaps `INVITED`."""
        return {
            grant
            for name, by_value in self.rules.items()
            for value in _values(claim(claims, name))
            for grant in by_value.get(value, ())
        }

    def missing(self, claims: Claims) -> list[str]:
        """The claims that the rules read, and that were not sent."""
        return [name for name in self.rules if claim(claims, name) is None]


def read_rules(text: str) -> Rules:
    """Raises a ValueError that says what is wrong."""
    try:
        given = TypeAdapter(dict[str, dict[str, str | list[str]]]).validate_json(text)
    except ValidationError:
        given = {}
    if not given or not all(given.values()):
        raise ValueError('must be JSON like {"groups": {"desk-admins": "admin"}}')
    return {
        name: {value: _grants(value, grants) for value, grants in by_value.items()}
        for name, by_value in given.items()
    }


def _grants(value: str, given: str | list[str]) -> list[str]:
    grants = [given] if isinstance(given, str) else given
    roles = set(grants) - {INVITED}
    if not roles or not roles <= STAFF_ROLES:
        known = ", ".join(sorted(STAFF_ROLES))
        raise ValueError(f"gives “{value}” {json.dumps(given)}. Use one or more of: {known}")
    return grants


def claim(claims: Claims, name: str) -> Any:
    """A dot leads into an object, unless it is part of a name, as in https://example.com/roles."""
    # Some providers let people type any address. Some send this flag as text.
    if name == "email" and claims.get("email_verified") not in (True, "true"):
        return None
    if name in claims:
        return claims[name]
    for key, inner in claims.items():
        if isinstance(inner, Mapping) and name.startswith(f"{key}."):
            return claim(inner, name.removeprefix(f"{key}."))
    return None


def _values(found: Any) -> list[str]:
    """A list's entries, an object's keys, or the one value."""
    several = found if isinstance(found, list | Mapping) else [found]
    present = (each for each in several if each is not None)
    return [each if isinstance(each, str) else json.dumps(each) for each in present]


def names_in(claims: Claims) -> list[str]:
    """What a new account might be called, the best first. No account is opened by any of them."""
    offered = (claim(claims, name) for name in ("preferred_username", "email"))
    names = (each.strip() for each in offered if isinstance(each, str) and each.isprintable())
    return list(filter(None, names))
