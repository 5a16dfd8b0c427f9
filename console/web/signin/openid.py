"""The exchange with the provider, by Authlib. Only a process that signs someone on imports this."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client.errors import MismatchingIssuerError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from django.http import HttpRequest
from joserfc.errors import JoseError
from requests import HTTPError, JSONDecodeError, RequestException
from requests.exceptions import SSLError

from console.access.provider import Claims, Provider, names_in
from console.common.errors import Forbidden, Problem

TIMEOUT = 5

_CODE = re.compile(r"[a-z_]{1,40}")
_log = logging.getLogger(__name__)


class ProviderFailed(Problem):
    status, code, title = 502, "provider_failed", "Single sign-on failed"


def begin(
    request: HttpRequest, provider: Provider, callback: str, kept: Any, **parameters: str
) -> str:
    """The address to send the browser to. `kept_for` gives back `kept`."""
    with _explained():
        client = _client(provider)
        scope = _scope(provider, client.server_metadata)
        asked = client.create_authorization_url(callback, scope=scope, **parameters)
    client.save_authorize_data(request, redirect_uri=callback, kept=kept, **asked)
    return asked["url"]


def kept_for(request: HttpRequest) -> Any:
    """None unless this browser began the sign-on that is coming back, and has not finished it."""
    started = _sessions().get_state_data(request.session, request.GET.get("state", ""))
    return started["kept"] if started else None


def finish(request: HttpRequest, provider: Provider) -> Claims:
    """Authlib checks the state, and the token's signature, issuer, audience, times and nonce."""
    with _explained():
        client = _client(provider)
        token = client.authorize_access_token(request)
        claims = token["userinfo"]
        if not _is_identity(claims["sub"]):
            raise ValueError
        # Some providers keep the token small, and tell the rest only when they are asked.
        thin = provider.missing(claims) or not names_in(claims)
        if thin and "userinfo_endpoint" in client.server_metadata:
            claims = _merged(claims, client.userinfo(token=token))
    return claims


def _sessions() -> DjangoIntegration:
    return DjangoIntegration("provider")


def _client(provider: Provider) -> DjangoOAuth2App:
    """Made afresh, so that new signing keys work at once and an outage shows on our own page."""
    client = DjangoOAuth2App(
        _sessions(),
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        issuer=provider.issuer,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"code_challenge_method": "S256", "default_timeout": TIMEOUT},
    )
    methods = client.load_server_metadata().get("token_endpoint_auth_methods_supported")
    if methods and "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


def _scope(provider: Provider, metadata: Claims) -> str:
    """Some providers send a claim such as `groups` only for the scope of the same name."""
    offered = metadata.get("scopes_supported") or ()
    named = (name for name in provider.rules if name in offered)
    return " ".join(dict.fromkeys(["openid", "profile", "email", *named]))


def _is_identity(subject: object) -> bool:
    return isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()


def _merged(signed: Claims, asked: Claims) -> Claims:
    """The token's claims win, but an address and its being verified come from the same place."""
    source = asked if "email_verified" in asked else signed
    return {**asked, **signed} | {name: source.get(name) for name in ("email", "email_verified")}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    # Authlib lets the plain ones through when an answer is not of the shape that it expects.
    except (
        AuthlibBaseError,
        JoseError,
        RequestException,
        AttributeError,
        KeyError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        if getattr(error, "error", "") == "access_denied":
            raise Forbidden("Your provider did not let you in, or you cancelled.") from None
        cause = _cause(error)
        _log.warning("Single sign-on failed. %s", cause, exc_info=True)
        raise ProviderFailed(f"Single sign-on failed. {cause}") from None


def _cause(error: Exception) -> str:
    """In our own words, since the provider's may quote a token, or come from a made-up link."""
    code = str(getattr(error, "error", ""))
    if isinstance(error, MismatchingIssuerError):
        return "CONTEXTDESK_OIDC_ISSUER is not exactly the provider's issuer. Check its last slash."
    if code == "invalid_client":
        return "The provider refused CONTEXTDESK_OIDC_CLIENT_ID or its secret."
    if _CODE.fullmatch(code):
        return f"The exchange with the provider ended in {code}."
    if isinstance(error, SSLError):
        return "The provider's TLS certificate could not be verified."
    if isinstance(error, HTTPError) and error.response is not None:
        return f"The provider answered with status {error.response.status_code}."
    if isinstance(error, RequestException) and not isinstance(error, JSONDecodeError):
        return "The provider cannot be reached. Try again in a moment."
    return "The provider's answer is not OpenID Connect. Check CONTEXTDESK_OIDC_ISSUER."
