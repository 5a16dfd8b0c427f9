"""Loading a backup in one transaction, so that any failure leaves the database as it was."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from audit import verification
from audit.models import Entry
from console.facts import quotes
from console.ops import database
from console.ops.backups import archive
from console.ops.backups.files import replacing

_ROWS_AT_ONCE = 200
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError)


def restore(path: Path, *, replace: bool, verify: bool) -> archive.Manifest:
    with _readable(path):
        file = zipfile.ZipFile(path)
    with file:
        with _readable(path):
            manifest, key = _manifest(file), file.read(archive.SECRET_KEY)
        models = _models(manifest)
        with database.alone():
            if not replace and _holds_data():
                raise CommandError(
                    f"The database {database.name()} holds data. Add --replace to overwrite it."
                )
            with _adopting(key, path), _all_or_nothing():
                _start_afresh(manifest, models)
                with _readable(path):
                    for name, table in manifest.tables.items():
                        _load(file, name, table, models[name])
                _finish(models)
                if verify:
                    _verify()
    return manifest


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, ValidationError):
        raise CommandError(f"{path} is damaged, or is not a Contextdesk backup.") from None


def _manifest(file: zipfile.ZipFile) -> archive.Manifest:
    given = json.loads(file.read(archive.MANIFEST))
    if given["format"] > archive.FORMAT:
        raise CommandError(f"This backup has format {given['format']}, and needs a later release.")
    return archive.Manifest.model_validate(given)


def _models(manifest: archive.Manifest) -> dict[str, type[Model]]:
    loader = MigrationLoader(None)
    if set(manifest.migrations) - loader.graph.nodes.keys():
        raise CommandError("This backup was made by a later release. Restore it with that one.")
    models = archive.models_at(loader, manifest.migrations)
    expected = {name: set(archive.columns_of(model)) for name, model in models.items()}
    if expected != {name: set(table.columns) for name, table in manifest.tables.items()}:
        raise CommandError("This backup's tables are not those that its migrations make.")
    return models


def _holds_data() -> bool:
    """Every write leaves an audit entry. Apps that we lack may be another Django project's."""
    if database.migrated_apps() - apps.app_configs.keys():
        return True
    return Entry._meta.db_table in connection.introspection.table_names() and Entry.objects.exists()


@contextmanager
def _adopting(key: bytes, path: Path) -> Iterator[None]:
    """The backup's key becomes the install's, once its data has."""
    if not os.environ.get("CONTEXTDESK_SECRET_KEY"):
        with replacing(settings.DATA / "secret_key") as draft:
            draft.write(key)
            draft.flush()
            yield
    elif settings.SECRET_KEY.encode() == key:
        yield
    else:
        raise CommandError(
            "CONTEXTDESK_SECRET_KEY is not the key that this backup's data depends on. "
            f"Set it to what `unzip -p {path} {archive.SECRET_KEY}` prints."
        )


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    # SQLite can change its tables inside a transaction only if this was done outside it.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _start_afresh(manifest: archive.Manifest, models: dict[str, type[Model]]) -> None:
    """Empty tables of the backup's shape. Any that are not Contextdesk's are left alone."""
    # A later release may have migrated apps that this one does not have.
    installed = {app.label for app in apps.get_app_configs() if app.models_module}
    ours = tuple(f"{label}_" for label in {"django", *installed, *database.migrated_apps()})
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(ours):
                cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)}{cascade}")
    _migrate(manifest.migrations)
    # Migrations seed a few rows, which the backup has too.
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(models)))


def _migrate(migrations: list[archive.Migration] | None = None) -> None:
    def settle(step: str, *_: Any) -> None:
        """PostgreSQL will not alter a table while checks on its rows are pending."""
        if step == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    leaves = executor.loader.graph.leaf_nodes()
    plan = [
        (migration, backwards)
        for migration, backwards in executor.migration_plan(leaves)
        if migrations is None or (migration.app_label, migration.name) in migrations
    ]
    if plan:
        executor.migrate(leaves, plan)


def _load(file: zipfile.ZipFile, name: str, table: archive.Table, model: type[Model]) -> None:
    fields, quote = archive.columns_of(model), connection.ops.quote_name
    decoders = [archive.decoder(fields[column]) for column in table.columns]
    columns, places = ", ".join(map(quote, table.columns)), ", ".join(["%s"] * len(decoders))
    insert = f"INSERT INTO {quote(name)} ({columns}) VALUES ({places})"

    def row(line: bytes) -> list[Any]:
        pairs = zip(decoders, json.loads(line), strict=True)
        return [None if value is None else decode(value) for decode, value in pairs]

    with file.open(archive.member(name)) as lines, connection.cursor() as cursor:
        while rows := list(map(row, islice(lines, _ROWS_AT_ONCE))):
            try:
                cursor.executemany(insert, rows)
            except (DataError, IntegrityError) as error:
                cause = str(error).partition("\n")[0]
                raise CommandError(f"The database refused a row of {name}: {cause}") from None
    if (count := model._base_manager.count()) != table.rows:
        raise CommandError(f"The backup has {count:,} rows of {name}, but lists {table.rows:,}.")


def _finish(models: dict[str, type[Model]]) -> None:
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
        _migrate()
        if connection.vendor == "postgresql":
            # Until it has counted the rows, it plans as if the tables were empty.
            cursor.execute("ANALYZE")
    quotes.catch_up()


def _verify() -> None:
    if found := list(islice(verification.faults(), 20)):
        advice = "The backup's audit log does not verify. --no-verify restores it all the same."
        raise CommandError("\n".join([advice, *found]))
