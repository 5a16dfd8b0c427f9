"""Migrating the database, and locking it against other processes."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from console.facts import quotes

# Any number will do, so long as every machine uses the same.
_ADVISORY_LOCK = int.from_bytes(b"ctxdesk")
_OTHERS = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND application_name LIKE 'contextdesk %'
"""
# Before this, an insert of many rows cannot return their ids.
_OLDEST_SQLITE = (3, 35)
_IN_USE = "Contextdesk is running on this database. Stop every web process and worker first."


def migrate() -> None:
    with schema_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            _require_no_leftovers()
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        else:
            # Migrating ends with this, but may have been stopped first.
            quotes.catch_up()


def migrated_apps() -> set[str]:
    return {app for app, _ in MigrationRecorder(connection).applied_migrations()}


def _require_no_leftovers() -> None:
    """Release 1's restore drops only the tables that it knows, so going back to it leaves others.

    They are not dropped here, since a table of the same name could be somebody else's.
    """
    migrated = migrated_apps()
    models = [model._meta for model in apps.get_models()]
    due = {model.db_table for model in models if model.app_label not in migrated}
    if migrated and (left := due.intersection(connection.introspection.table_names())):
        raise CommandError(
            f"The database has tables that its migrations did not make: {', '.join(sorted(left))}. "
            "Going back to an earlier release leaves these behind. To drop them and keep the rest, "
            "run `contextdesk backup now.zip`, then `contextdesk restore --replace now.zip`."
        )


def connect() -> None:
    if connection.vendor == "sqlite":
        _require_capable_sqlite()
    try:
        connection.introspection.table_names()
    except DatabaseError as error:
        cause = " ".join(str(error).split())
        raise CommandError(f"The database {name()} cannot be opened: {cause}") from None


def _require_capable_sqlite() -> None:
    with closing(sqlite3.connect(":memory:")) as probe:
        searches = ("ENABLE_FTS5",) in probe.execute("PRAGMA compile_options")
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE or not searches:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        found = sqlite3.sqlite_version + ("" if searches else " without FTS5")
        raise CommandError(
            f"Contextdesk needs SQLite {needed} or later with FTS5, and this Python has {found}. "
            "Use another Python, or set DATABASE_URL to a PostgreSQL database."
        )


def require_tables() -> None:
    """For a command that would otherwise succeed on a mistyped folder."""
    if not migrated_apps():
        advice = "Check CONTEXTDESK_DATA and DATABASE_URL."
        raise CommandError(f"The database {name()} is empty. {advice}")


def name() -> str:
    named = os.environ.get("DATABASE_URL")
    return "that DATABASE_URL names" if named else str(connection.settings_dict["NAME"])


@contextmanager
def schema_lock() -> Iterator[None]:
    """One process at a time changes the tables. Machines share only PostgreSQL, so it has a say."""
    with (settings.DATA / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        connect()
        _advise("pg_advisory_lock")
        try:
            yield
        finally:
            # A lost connection has let go already.
            with suppress(DatabaseError):
                _advise("pg_advisory_unlock")


def _advise(function: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [_ADVISORY_LOCK])


@contextmanager
def in_use() -> Iterator[None]:
    """Held while serving. It waits for a restore to finish."""
    with (settings.DATA / "running.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        os.set_inheritable(lock.fileno(), True)
        yield


@contextmanager
def alone() -> Iterator[None]:
    """Refuse to go on while the install is being served, from here or from another machine."""
    with (settings.DATA / "running.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(_IN_USE) from None
        with schema_lock():
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute(_OTHERS)
                    if cursor.fetchone():
                        raise CommandError(_IN_USE)
            yield
