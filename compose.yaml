# Contextdesk on PostgreSQL and Redis. docs/deployment.md says what to put in .env.
name: contextdesk

x-contextdesk: &contextdesk
  build: .
  init: true
  restart: unless-stopped
  # Open requests have 20 seconds to finish, and then its processes have ten.
  stop_grace_period: 35s
  environment:
    CONTEXTDESK_SECRET_KEY: ${CONTEXTDESK_SECRET_KEY:?put it in .env}
    CONTEXTDESK_URL: ${CONTEXTDESK_URL:-}
    CONTEXTDESK_TLS_PROXY: ${CONTEXTDESK_TLS_PROXY:-0}
    CONTEXTDESK_EMAIL_URL: ${CONTEXTDESK_EMAIL_URL:-}
    CONTEXTDESK_OIDC_ISSUER: ${CONTEXTDESK_OIDC_ISSUER:-}
    CONTEXTDESK_OIDC_CLIENT_ID: ${CONTEXTDESK_OIDC_CLIENT_ID:-}
    CONTEXTDESK_OIDC_CLIENT_SECRET: ${CONTEXTDESK_OIDC_CLIENT_SECRET:-}
    CONTEXTDESK_OIDC_ROLES: ${CONTEXTDESK_OIDC_ROLES:-}
    CONTEXTDESK_OIDC_SESSION_MINUTES: ${CONTEXTDESK_OIDC_SESSION_MINUTES:-}
    CONTEXTDESK_PASSWORDS: ${CONTEXTDESK_PASSWORDS:-}
    OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
    OTEL_EXPORTER_OTLP_HEADERS: ${OTEL_EXPORTER_OTLP_HEADERS:-}
    OTEL_RESOURCE_ATTRIBUTES: ${OTEL_RESOURCE_ATTRIBUTES:-}
    DATABASE_URL: postgres://contextdesk:${POSTGRES_PASSWORD:?put it in .env}@postgres:5432/contextdesk
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *contextdesk
    command: [web, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz", timeout=8)
      interval: 15s
      timeout: 10s
      start_period: 2m

  worker:
    <<: *contextdesk
    command: [worker]

  beat:
    <<: *contextdesk
    command: [beat]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: contextdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, contextdesk]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs are rows in the database, so Redis need keep nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
