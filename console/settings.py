"""Django's settings. Those that an install can change are listed in docs/running.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from assembly.profile import DEFAULT_MODEL
from console import environment

django_stubs_ext.monkeypatch()

DATA = environment.data_folder()
OFFLINE = environment.flag("CONTEXTDESK_OFFLINE")
ASSEMBLE_ON = environment.choice("CONTEXTDESK_ASSEMBLE_ON", ("worker", "web"))
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MODEL = os.environ.get("CONTEXTDESK_MODEL") or DEFAULT_MODEL
MODEL = MULTILINGUAL_MODEL if _MODEL == "multilingual" else _MODEL
MODEL_ENDPOINT = MODEL.removeprefix("endpoint:") if MODEL.startswith("endpoint:") else ""
MODEL_DIR = os.environ.get("CONTEXTDESK_MODEL_DIR", "")
REDIS_URL = environment.redis_url()
WEB_PROCESSES = environment.count("CONTEXTDESK_WEB_PROCESSES", 4)
WORKERS = environment.count("CONTEXTDESK_WORKERS", 1)
KEY_RATE = environment.count("CONTEXTDESK_KEY_RATE", 60_000, most=10**9)
GATEWAY_TIMEOUT = environment.count("CONTEXTDESK_GATEWAY_TIMEOUT", 300, most=86_400)
PUBLIC_URL = environment.public_url()
TLS_PROXY = environment.tls_proxy(PUBLIC_URL)
LOG_LEVEL = environment.choice("CONTEXTDESK_LOG_LEVEL", ("warning", "info", "error"))
MAIL_SERVER = environment.mail_server()
ALLOW_PRIVATE_WEBHOOKS = environment.flag("CONTEXTDESK_ALLOW_PRIVATE_WEBHOOKS")
# How long a process may keep its counts for /metrics to itself.
TALLY_SECONDS = 2
SIGN_ON = environment.sign_on()
SIGN_ON_MINUTES = environment.count("CONTEXTDESK_OIDC_SESSION_MINUTES", 12 * 60, most=14 * 24 * 60)
PASSWORDS = environment.passwords(SIGN_ON)

SECRET_KEY = environment.secret_key(DATA)
DEBUG = False
ALLOWED_HOSTS = environment.hosts(PUBLIC_URL)

if TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # Probes come straight to the process.
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$"]
    CSRF_TRUSTED_ORIGINS = [f"https://{SECURE_SSL_HOST}"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Joining the browsers' preload list is hard to undo, and is for the domain's owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

DATABASES = {"default": environment.database(DATA)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    # First, so that its commands replace Django's of the same name.
    "console.ops",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "audit",
    "console.common",
    "console.access",
    "console.subjects",
    "console.encoders",
    "console.llm",
    "console.facts",
    "console.feeds.imports",
    "console.feeds.calendars",
    "console.knowledge",
    "console.profiles",
    "console.policies",
    "console.memory",
    "console.extracting",
    "console.actions",
    "console.turns",
    "console.tuning",
    "console.packs",
    "console.oversight.notifications",
    "console.oversight.privacy",
    "console.web",
]

MIDDLEWARE = [
    "console.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "console.middleware.protect",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "console.web.shared.resending.SentOnce",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "console.errors.ProblemPages",
]

ROOT_URLCONF = "console.urls"
APPEND_SLASH = False

# A wheel holds the templates and static files inside this package; a checkout, beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "console.web.shared.shell.context",
            ],
            "builtins": ["console.web.shared.tags"],
        },
    }
]
FORM_RENDERER = "console.web.shared.forms.Renderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "access.User"
# Taking a backend out ends the sessions that began with it.
AUTHENTICATION_BACKENDS = [
    *(["django.contrib.auth.backends.ModelBackend"] if PASSWORDS else []),
    "console.access.backends.WithoutPassword",
]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "today"
LOGOUT_REDIRECT_URL = "sign-in"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CSRF_FAILURE_VIEW = "console.errors.csrf_failure"

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "UTC"

DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["console.api.authentication.BearerKey"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["console.api.authentication.KeyRate"],
    "DEFAULT_PARSER_CLASSES": ["console.api.parsing.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "console.api.parsing.AlwaysJson",
    "EXCEPTION_HANDLER": "console.api.problems.handle",
    "UNAUTHENTICATED_USER": None,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "console.logs.Handler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "console": {"level": LOG_LEVEL.upper()},
        "django": {"handlers": [], "level": "ERROR"},
        # Its warning about a malformed answer quotes the URL, and a webhook's is a credential.
        "urllib3.connection": {"level": "ERROR"},
        # It writes a line for each span that it drops. telemetry/otlp.py writes one in all.
        "opentelemetry": {"level": "CRITICAL"},
    },
}
