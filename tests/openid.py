"""The console configured for a real OpenID Connect provider, which is `openid_server.py`."""

import json
import os
import runpy
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import httpx
import requests
from django.conf import settings
from django.test import override_settings

from console.ops.supervisor import end_with_parent

RULES = {
    "groups": {
        "desk-admins": "admin",
        "front-desk": ["reviewer", "operator"],
        "cleaners": ["operator", "invited"],
    }
}


def settings_from(**variables):
    """What the product's settings make of these CONTEXTDESK_ variables."""
    given = {f"CONTEXTDESK_{name}": value for name, value in variables.items()}
    with mock.patch.dict(os.environ, given):
        return runpy.run_path(find_spec("console.settings").origin)


class Provider:
    def __init__(self, port):
        self.issuer = f"http://127.0.0.1:{port}/o"
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30)
        # By path: the console's last parameters, and a function that alters the JSON answer.
        self.asked, self.altered = {}, {}

    def knows(self, sub, **claims):
        self.http.put(f"/people/{sub}", json=claims).raise_for_status()

    def answer(self, address, sub):
        """Sign in on its page. Gives the address that it sends the browser back to."""
        self.asked["authorize"] = dict(parse_qsl(urlsplit(address).query))
        self.http.cookies.clear()
        page = self.http.get(address).headers["Location"]
        onward = self.http.post(page, data={"sub": sub}).headers["Location"]
        return self.http.get(onward).headers["Location"]

    def _watching(self):
        real = requests.Session.send

        def send(session, request, **options):
            response, path = real(session, request, **options), urlsplit(request.url).path
            self.asked[path] = dict(parse_qsl(request.body or ""))
            if alter := self.altered.get(path):
                response._content = json.dumps(alter(response.json())).encode()
            return response

        return mock.patch.object(requests.Session, "send", send)

    @contextmanager
    def serving(self, console, **variables):
        """Register the console at this address, and configure it."""
        wanted = {"redirect_uris": f"{console}/sign-on/callback", "client_secret": "shared"}
        usual = {
            "OIDC_ISSUER": self.issuer,
            "OIDC_CLIENT_ID": self.http.post("/clients", json=wanted).json()["client_id"],
            "OIDC_CLIENT_SECRET": wanted["client_secret"],
            "OIDC_ROLES": json.dumps(RULES),
        }
        found = settings_from(**usual | variables)
        names = ("SIGN_ON", "SIGN_ON_MINUTES", "PASSWORDS", "AUTHENTICATION_BACKENDS", "PUBLIC_URL")
        hosts = [*settings.ALLOWED_HOSTS, *found["ALLOWED_HOSTS"]]
        with (
            override_settings(ALLOWED_HOSTS=hosts, **{name: found[name] for name in names}),
            mock.patch.dict(os.environ, no_proxy="127.0.0.1"),
            self._watching(),
        ):
            try:
                yield self
            finally:
                self.altered.clear()


@contextmanager
def running_provider():
    with (
        tempfile.TemporaryDirectory(prefix="contextdesk-provider-") as folder,
        subprocess.Popen(
            [sys.executable, "-P", find_spec("tests.openid_server").origin, folder],
            stdout=subprocess.PIPE,
            preexec_fn=end_with_parent,
        ) as process,
    ):
        try:
            provider = Provider(int(process.stdout.readline()))
            with provider.http:
                yield provider
        finally:
            process.kill()
